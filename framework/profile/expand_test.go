package profile

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func testVars() Vars {
	pod := Object{"spec": Object{"containers": []any{Object{"name": "app", "args": []any{"$$(A)", "${B}"}}}}}
	return Vars{
		"case": "c1", "port": "80", "workDir": "/a$$b", "url": "http://h:${port}", "loop": "${loop}", "empty": "",
		"pod":     pod,
		"fixture": Object{"kind": "Deployment", "metadata": Object{"generation": int64(3)}, "spec": Object{"template": pod}},
	}
}

func TestExpand(t *testing.T) {
	vars := testVars()
	for template, want := range map[string]any{
		"${case}-${port}${empty}":         "c1-80",
		"${port}":                         "80",
		"$$ $${case} $1 $(A) $":           "$ ${case} $1 $(A) $",
		"${url}/x":                        "http://h:80/x",
		"${workDir}":                      "/a$$b",
		"${pod}":                          vars["pod"],
		"${pod.spec}":                     vars["pod"].(Object)["spec"],
		"${fixture.metadata.generation}":  int64(3),
		"g${fixture.metadata.generation}": "g3",
		"${fixture.pod.spec.containers[name=app].args[1]}": "${B}",
	} {
		got, err := Expand(Object{"k-${case}": []any{template, nil}}, vars)
		if err != nil || !reflect.DeepEqual(got, Object{"k-c1": []any{want, nil}}) {
			t.Errorf("%s: got %#v, %v", template, got, err)
		}
	}
	step, err := Expand(Step{Exec: []string{"${fixture.metadata}"}}, vars)
	if err != nil || !reflect.DeepEqual(step, Step{Exec: []string{`{"generation":3}`}}) {
		t.Errorf("got %#v, %v", step, err)
	}
}

func TestExpandRefuses(t *testing.T) {
	vars := testVars().With(Vars{"big": strings.Repeat("x", 1<<19)})
	for template, want := range map[string]string{
		"${cse}":                       `did you mean "case"?`,
		"${case":                       "has no }",
		"${loop}":                      "only built-in ones",
		"${fixture.metadata.uid}":      "names 0",
		strings.Repeat("${big}", 1000): "more than 16 MiB",
	} {
		_, err := Expand(template, vars)
		wantError(t, err, want)
	}
}

func TestExpandSharesNothing(t *testing.T) {
	vars, original := testVars(), Step{Patch: &Patch{Merge: Object{"pod": "${pod}"}}}
	expanded, err := Expand(original, vars)
	if err != nil {
		t.Fatal(err)
	}
	clear(expanded.Patch.Merge["pod"].(Object)["spec"].(Object))
	if original.Patch.Merge["pod"] != "${pod}" || !reflect.DeepEqual(vars, testVars()) {
		t.Errorf("changed: %v, %v", original.Patch, vars)
	}
}

func TestDoubledDollarsGiveAnyTextBack(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(5, 6)), []string{"$", "{", "}", "case", "${case}", "é", "\n"}
	for range 2000 {
		var want string
		for range random.IntN(8) {
			want += pieces[random.IntN(len(pieces))]
		}
		escaped := strings.ReplaceAll(want, "$", "$$")
		if got, err := Expand(escaped+"${case}", testVars()); err != nil || got != want+"c1" || Mentions(escaped, "case") {
			t.Fatalf("%q: got %q, %v", want, got, err)
		}
	}
}

func TestMentions(t *testing.T) {
	step := Step{Apply: Object{"${attempt}": []any{"${fixture.metadata.uid} ${port.api}"}}}
	for name, want := range map[string]bool{"attempt": true, "fixture": true, "port.api": true, "port": false, "case": false} {
		if Mentions(step, name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		condition Condition
		value     any
		want      bool
	}{
		{Condition{}, "anything", true},
		{Condition{Absent: true}, "", false},
		{Condition{Equals: true}, "true", true},
		{Condition{Equals: false}, true, false},
		{Condition{Equals: ""}, "a", false},
		{Condition{Equals: float64(20)}, int64(20), true},
		{Condition{Equals: Object{"a": int64(1)}}, Object{"a": int64(1), "b": int64(2)}, false},
		{Condition{Matches: "^2"}, int64(20), true},
		{Condition{Equals: "a", Matches: "b"}, "a", false},
		{Condition{Matches: "("}, "(", false},
	} {
		if c.condition.Holds(c.value) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
