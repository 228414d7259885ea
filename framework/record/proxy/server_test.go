//go:build e2e

package proxy

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"sigs.k8s.io/yaml"

	"github.com/kubeskew/kubeskew/clusters"
	"github.com/kubeskew/kubeskew/framework/record/plant"
	"github.com/kubeskew/kubeskew/framework/record/recordtest"
)

func TestOnARealServer(t *testing.T) {
	_, upstream := recordtest.Server(t, "1.34", clusters.Spec{})
	t.Run("JSON", func(t *testing.T) { recordsATypedClient(t, newRig(t, upstream, nil), runtime.ContentTypeJSON) })
	t.Run("protobuf", func(t *testing.T) { recordsATypedClient(t, newRig(t, upstream, nil), runtime.ContentTypeProtobuf) })
	t.Run("secrets", func(t *testing.T) { keepsNoSecrets(t, newRig(t, upstream, nil)) })
	planter := plant.New("ours")
	t.Run("plants", func(t *testing.T) { plantsInReads(t, newRig(t, upstream, planter)) })
	t.Run("strips", func(t *testing.T) { stripsWrites(t, newRig(t, upstream, planter)) })
}

func recordsATypedClient(t *testing.T, r rig, contentType string) {
	ctx, client := t.Context(), r.typed(contentType).AppsV1().Deployments("default")
	watch, err := client.Watch(ctx, metav1.ListOptions{LabelSelector: "app=" + path.Base(t.Name())})
	r.Expect(err).NotTo(HaveOccurred())
	defer watch.Stop()
	r.Expect(r.last()).To(And(HaveField("Verb", "watch"), HaveField("Code", 200), HaveField("Resource", recordtest.Deployments)))

	sent := &appsv1.Deployment{}
	r.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(recordtest.Deployment(path.Base(t.Name())).Object, sent)).To(Succeed())
	sent.Name, sent.GenerateName = "", "made-"
	stored, err := client.Create(ctx, sent, metav1.CreateOptions{})
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(r.last()).To(And(
		HaveField("Verb", "create"), HaveField("Namespace", "default"), HaveField("Name", stored.Name),
		HaveField("Meta.GenerateName", "made-"), HaveField("ResourceVersion", stored.ResourceVersion),
		HaveField("Protobuf", contentType == runtime.ContentTypeProtobuf),
		HaveField("Body", And(ContainSubstring(`"kind":"Deployment"`), ContainSubstring(`"image":"app"`)))))
	r.Expect(stored.ManagedFields[0].Manager).To(Equal("the-tool"))
	r.Eventually(watch.ResultChan()).Should(Receive(HaveField("Object", HaveField("Name", stored.Name))))

	stored.Spec.Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{}
	_, err = client.Update(ctx, stored, metav1.UpdateOptions{})
	r.Expect(apierrors.IsInvalid(err)).To(BeTrue())
	r.Expect(r.last()).To(And(HaveField("Verb", "update"), HaveField("Code", 422), HaveField("ResourceVersion", ""),
		HaveField("Status.Message", ContainSubstring("must specify a handler type")), HaveField("Status.Details.Causes", HaveLen(1))))

	sent.Name = stored.Name
	_, err = client.Create(ctx, sent, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	r.Expect(apierrors.IsAlreadyExists(err)).To(BeTrue())
	r.Expect(r.last()).To(And(HaveField("Name", stored.Name), HaveField("DryRun", true)))

	patched, err := client.Patch(ctx, stored.Name, types.MergePatchType, []byte(`{"status":{"replicas":1}}`), metav1.PatchOptions{}, "status")
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(r.last()).To(And(HaveField("PatchType", types.MergePatchType), HaveField("Subresource", "status"),
		HaveField("ResourceVersion", patched.ResourceVersion)))

	r.Expect(client.Delete(ctx, stored.Name, metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}})).To(Succeed())
	r.Expect(r.last()).To(And(HaveField("Verb", "delete"), HaveField("DryRun", true)))

	_, err = r.typed(contentType).BatchV1beta1().CronJobs("").List(ctx, metav1.ListOptions{})
	r.Expect(apierrors.IsNotFound(err)).To(BeTrue())
	r.Expect(r.last()).To(And(HaveField("Resource.Version", "v1beta1"), HaveField("Status.Reason", metav1.StatusReasonNotFound)))
}

func keepsNoSecrets(t *testing.T, r rig) {
	const value = "c2VzYW1l"
	secrets := r.typed(runtime.ContentTypeProtobuf).CoreV1().Secrets("default")
	_, err := secrets.Create(t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "s", Annotations: map[string]string{corev1.LastAppliedConfigAnnotation: value}},
		Data:       map[string][]byte{"key": []byte("sesame")},
	}, metav1.CreateOptions{})
	r.Expect(err).NotTo(HaveOccurred())
	_, err = secrets.Patch(t.Context(), "s", types.MergePatchType, []byte(`{"immutable":"yes"}`), metav1.PatchOptions{})
	r.Expect(err).To(HaveOccurred())
	r.Expect(r.sink.Requests()).To(And(HaveLen(2), HaveEach(And(HaveField("Body", BeNil()), HaveField("Name", "s")))))
	r.Expect(json.Marshal(r.sink.Requests())).NotTo(ContainSubstring(value))
}

func countFields(document []byte, err error) (int, error) {
	return strings.Count(string(document), `"`+plant.Name+`"`), err
}

func plantsInReads(t *testing.T, r rig) {
	ctx := t.Context()
	const protobufFirst = runtime.ContentTypeProtobuf + ", */*"
	stream, err := r.raw("GET", deployments).Param("watch", "true").Param("labelSelector", "app=ours").SetHeader("Accept", protobufFirst).Stream(ctx)
	r.Expect(err).NotTo(HaveOccurred())
	defer stream.Close()

	for name, fields := range map[string]int{"ours": fieldsPerObject, "theirs": 0} {
		body, _ := recordtest.Deployment(name).MarshalJSON()
		r.Expect(countFields(r.raw("POST", deployments).Body(body).DoRaw(ctx))).To(Equal(fields))
		r.Expect(countFields(r.raw("GET", deployments+"/"+name).SetHeader("Accept", protobufFirst).DoRaw(ctx))).To(Equal(fields))
	}
	var event json.RawMessage
	r.Expect(json.NewDecoder(stream).Decode(&event)).To(Succeed())
	r.Expect(countFields(event, nil)).To(Equal(fieldsPerObject))
	for _, accept := range []string{protobufFirst, "application/json;as=Table;v=v1;g=meta.k8s.io"} {
		r.Expect(countFields(r.raw("GET", deployments).Param("includeObject", "Object").SetHeader("Accept", accept).DoRaw(ctx))).To(Equal(fieldsPerObject))
	}

	// Clients that asked for protobuf, or for metadata alone, still understand.
	typed := r.typed(runtime.ContentTypeProtobuf).AppsV1().Deployments("default")
	watch, err := typed.Watch(ctx, metav1.ListOptions{LabelSelector: "app=ours", ResourceVersion: "0"})
	r.Expect(err).NotTo(HaveOccurred())
	defer watch.Stop()
	r.Eventually(watch.ResultChan()).Should(Receive(HaveField("Object", HaveField("Name", "ours"))))
	ours, err := typed.Get(ctx, "ours", metav1.GetOptions{})
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(typed.Update(ctx, ours, metav1.UpdateOptions{})).To(HaveField("Name", "ours"))
	r.Expect(metadata.NewForConfigOrDie(r.tool).Resource(recordtest.Deployments).List(ctx, metav1.ListOptions{LabelSelector: "app=ours"})).
		To(HaveField("Items", HaveLen(1)))
}

// stripsWrites relies on strict validation: the server refuses a field that gets through.
func stripsWrites(t *testing.T, r rig) {
	ctx, client := t.Context(), dynamic.NewForConfigOrDie(r.tool).Resource(recordtest.Deployments).Namespace("default")
	object := recordtest.Deployment("ours-written")
	plant.Into(object.Object)
	stored, err := client.Create(ctx, object, metav1.CreateOptions{FieldValidation: "Strict"})
	r.Expect(err).NotTo(HaveOccurred())
	_, err = client.Update(ctx, stored, metav1.UpdateOptions{FieldValidation: "Strict"})
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(countFields(r.last().Body, nil)).To(Equal(fieldsPerObject))

	asYAML, _ := yaml.Marshal(object.Object)
	merge := fmt.Sprintf(`{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app",%q:"x"}]}}}}`, plant.Name)
	for patchType, patch := range map[types.PatchType]string{
		types.MergePatchType:          merge,
		types.StrategicMergePatchType: merge,
		types.ApplyYAMLPatchType:      string(asYAML),
		types.JSONPatchType:           `[{"op":"remove","path":"/spec/template/spec/` + plant.Name + `"}]`,
	} {
		_, err := client.Patch(ctx, object.GetName(), patchType, []byte(patch), metav1.PatchOptions{FieldValidation: "Strict", FieldManager: "test"})
		r.Expect(err).NotTo(HaveOccurred(), string(patchType))
		r.Expect(r.last().Body).To(And(ContainSubstring(plant.Name), Satisfy(json.Valid)))
	}
}
