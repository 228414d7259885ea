# The ways in which a tool does harm. The terminal, the HTML page and docs/reading-a-failure.md take their words from here.
# After a change, run: go test ./framework/diagnosis -update
#   meaning       says what the tool does
#   remedy        is the lasting cure
#   remedyFor     replaces it where it would be wrong; remedy.go has the circumstances
#   newerLibrary  is added to the remedy, unless newer libraries lack the field too
- id: typed-put
  meaning: The tool decodes the object into old structs, and then sends or prints all of it, or a patch worked out from it.
  remedy: Send a strategic merge patch, or apply only your own fields.
  newerLibrary: &for-now A newer library helps only until the next new field.
  remedyFor:
    manifest: &unstructured Edit the manifest as unstructured data, and pass on the fields that the tool does not know.
    create: Make the new object from unstructured data.
    custom-resource: Send a merge patch or a JSON patch with only your own fields, or apply them.
    atomic-list: &json-patch "Patch the element, not the list: send a JSON patch, since no merge reaches into this list."

- id: status-put
  meaning: The tool sends a whole status back from old structs.
  remedy: Patch the status with only your own fields, and set annotations through the object itself.
  newerLibrary: *for-now

- id: patch-schema
  meaning: The tool works out an upgrade's patch from its own structs, and fails on a field that they lack.
  remedy: Apply on the server side, or work the patch out with the server's schema and not with the tool's own structs.

- id: webhook-typed-diff
  meaning: The webhook compares the raw object with its typed copy, as admission.PatchResponseFromRaw does, so its patch removes what the copy lacks.
  remedy: Diff the typed object before against the typed object after, not against the raw request.

- id: list-replace
  meaning: The tool replaces a whole list with one that it built from old structs, as client.MergeFrom does.
  remedy: "Patch the element, not the list: in controller-runtime, client.StrategicMergeFrom."
  remedyFor:
    webhook: Answer with one add operation for each item or value, and never replace the list.
    custom-resource: "Patch the element, not the list: send a JSON patch, or apply only your own fields."
    atomic-list: *json-patch
    immutable: "Patch the element, not the list: send a JSON patch, for a field that the server lets you change."

- id: map-replace
  meaning: The webhook adds a whole map where there is one already, which replaces it.
  remedy: In a JSON patch, add on a map that exists replaces it. Add each key on its own.

- id: misplaced
  meaning: The tool inserts a container by rewriting those after it, so a new field ends up on the wrong one.
  remedy: Insert the container with one add operation.

- id: copy-to-child
  meaning: The tool builds another object from a typed copy of this one.
  remedy: Copy the spec as unstructured data.
  newerLibrary: *for-now
  remedyFor:
    manifest: *unstructured

- id: two-handlers
  meaning: The tool merges a handler of its own into a hook or probe that has one already.
  remedy: Set the tool's own handler only if the hook or probe has none, of whatever type.

- id: merge-key
  meaning: The tool merges a list by one key where the server tells items apart by two, such as a port and its protocol.
  remedy: Merge the list by all of its keys, or take the user's list whole.

- id: reordered
  meaning: The tool changes the order of a list in which order has meaning, such as a container's env.
  remedy: Keep the user's items in their order, and put the tool's own before or after them.

- id: stale-copy
  meaning: The tool puts back, or leaves in place, a value that the owner has changed or removed.
  remedy: On each change, take the whole spec from the object as it is now, and compare it as unstructured data.
  remedyFor:
    deployer: Apply on the server side, which also removes what only the last manifest had, and skip no manifest because it looks the same in the tool's structs.

- id: stuck-finalizer
  meaning: The tool never removes its finalizer from an object with new fields.
  remedy: Remove the finalizer with a patch, whatever else the object holds.

- id: setup-refused
  meaning: The tool needs a CRD or another manifest that this version refuses.
  remedy: Leave out of the manifests what this version lacks, or state the oldest version that the tool supports.

- id: crd-schema
  meaning: The schema of the tool's CRD prunes or refuses the field.
  remedy: Regenerate the CRD with a newer library, or let it preserve unknown fields there.
  remedyFor:
    embedded-metadata: Generate the CRD with crd:generateEmbeddedObjectMeta=true, so that a template keeps its labels and annotations.
    no-library-helps: >-
      The CRD does not offer this field. Add it; or, if that is meant, give the resource only the parts that it takes,
      such as "${pod.spec.containers}", or list the field under unsupported.

- id: old-validation
  meaning: The tool validates the object by rules of its own, and calls a value invalid that this server accepts.
  remedy: Leave the validation of a pod template to the server, with a dry run if you need its answer first.

- id: strict-decode
  meaning: The tool refuses a field or a value that it does not know, or stops at it.
  remedy: Ignore unknown fields, and take unknown values as they come.

- id: new-field-old-server
  meaning: The tool writes a field that this version lacks, or has turned off by default.
  remedy: Check the server's version, and its gates, before writing the field.

- id: removed-api
  meaning: The tool asks for an API version that is gone, or will be.

- id: write-loop
  meaning: Each write of the tool causes its next, or it never stops changing or making pods.
  remedy: Write only what differs from the stored object, and keep times and counters out of objects and their names.

- id: surprise-rollout
  meaning: The tool hashes a typed template, so a newer library changes the hash.
  remedy: Hash canonical JSON of chosen fields, not a typed template.

- id: meaning-ignored
  meaning: The tool keeps the field, but does not act on it as the profile expects.

- id: unknown
  meaning: The recorded requests do not show how the tool did this, or its library knows the field.
