# What kubeskew says when one of the judge's rules decides. {detail} is what the rule found.
# An inconclusive result also says whose doing it is, and what to do next. If not, it gets what is usual for its reason.

# Violations. Where there is no message, failure.go words it from the write.
value-damaged: {}
write-rejected: {message: "{detail}"}
stale-value: {}
edit-denied: {message: "the tool's webhook stops this for an object with new fields, and not for one with old fields: {detail}"}
finalizer-stuck: {message: "the tool removes its finalizer from a plain object, and never from one with new fields"}
acted-unasked: {message: "the tool does its job on an object that did not opt in. If that is meant, the profile needs no optIn"}
deleted-unasked: {message: "the tool deleted a {kind} that did not opt in"}
stream-rejected: {message: "{detail}"}
expectation-unmet: {}
cannot-decode: {message: "the tool cannot read an object that has this field: {detail}"}
stops-the-tool: {message: "the tool works on plain objects, and stops working while this one is there\n{detail}"}
planted-field-lost: {message: "the tool's write would lose a field that a later Kubernetes adds here"}
planted-field-refused: {message: "the tool does not work on an object with a field that a later Kubernetes adds: {detail}"}
tool-exited: {message: "{detail}"}
uses-removed-api: {}
endless-rollout: {message: "the tool never stops changing a pod template or making workloads, and each time new pods start"}
feeds-itself: {message: "the tool never stops changing the object, and each of its writes causes the next"}
field-too-new: {}
pod-refused: {message: "the server accepted the workload, and refuses its Pods: {detail}"}
pod-lacks-field: {message: "the workload's Pods lack the field"}
surprise-rollout: {message: "with no trigger, the new build changed a pod template, which restarts its pods"}

# The check does not apply.
needs-proxy: {message: "nothing can plant a field in what a tool inside the cluster reads"}
declined: {message: "the profile declines this: {detail}"}
not-taken: {message: "the resource takes no part that has this field"}
server-lacks-field: {message: "{detail}"}
status-managed: {message: "this cluster's controllers write the status; the apiserver back end tests it, without the key controllers"}
kind-not-allowed: {message: "a {detail} has no namespace, so one is made on an existing cluster only with --may-create {detail}"}
server-lacks-kind: {message: "this server has no {detail}"}
overwritten: {message: "the profile's optIn or set overwrites the field, or cannot go with it"}

# The recording proves nothing.
interrupted: {message: "the run was interrupted"}
broken: {message: "{detail}"}
flooded:
  message: "{detail}"
  whose: tool
  nextStep: Look at the tool's last requests for what it sends without end.
setup-rejected:
  message: "{detail}"
  nextStep: Mend the manifest in setup, or leave this version out with k8s.
exited-at-start:
  message: "before it acted, {detail}"
  nextStep: "Give the tool what its log asks for: a flag in command, a variable in env, a CRD in setup, or inCluster for a service account."
not-started:
  message: "{detail}"
  nextStep: Read the tool's log, and check the profile's command, setup and ready.
idle: {message: "the tool did not do its job on any plain fixture"}
crd-missing:
  message: "the server has no {detail}"
  whose: profile
  nextStep: Put the kind's CRD in the profile's setup.
stopped-earlier:
  message: the tool stopped working before it could be tried on this field
  whose: tool
  nextStep: Mend what stops the tool, which the failures in this report name, and run again.
not-recorded: {message: "the recording has no fixture for this check, which was left out when it was made; run the tool again"}

# The fixture proves nothing.
cluster-rule: &cluster-rule {message: "the cluster's own rules refused the write, which says nothing of the tool: {detail}"}
batch-not-split: {message: "a write was refused too late to find out for which field: {detail}"}
rejected-on-control: {message: "the same action fails on a plain fixture, so no field can be blamed: {detail}"}
own-fixture-rejected:
  message: "the server refused the fixture itself, which is no fault of the tool: {detail}"
  whose: profile
  nextStep: Mend that object in --fixtures or samples, so that kubectl can create it.
fixture-rejected: {message: "the server refused the fixture itself, which is no fault of the tool: {detail}"}
step-forbidden: *cluster-rule
webhook-unreachable:
  message: "the webhook did not answer: {detail}"
  whose: tool
  nextStep: Read the tool's log, and check that it serves TLS on the port that the profile gives.
tool-timed-out:
  message: "the tool did not finish within {timeout}"
  whose: tool
  nextStep: Read the tool's log for what it waits for, or raise --timeout.
server-busy:
  message: "the tool's write kept meeting a conflict or a busy server: {detail}"
  whose: cluster
  nextStep: Run again, on a machine with less to do.
step-failed:
  message: "{detail}"
  whose: profile
  nextStep: Mend that step of the profile, or what it needs in setup.
harness-failed: {message: "{detail}"}
no-webhook: {message: "the tool has no webhook: give webhook.path, or put its configuration in setup"}
selectors-exclude: {message: "the webhook's selectors leave the fixture out: add its labels to optIn, or label the Namespace ${namespace} in setup"}
exited-before-acting: &exited
  message: "before it acted, {detail}"
  whose: tool
  nextStep: Read the tool's log for why it exited.
waited-in-vain: {message: "kubeskew waited in vain for {detail}"}
deleted-before-acting: &deleted {message: "the fixture was deleted, and not made again"}
container-missing: {message: "the child has no {detail}; give the name of the container that takes these parts as mainContainer"}
gave-up: {message: "the tool's last write was not stored: {detail}"}
child-missing: {message: "the tool did not write, or did not update, a child that the profile names: {detail}"}
acted-outside-owns: {message: "the tool changed nothing under owns, but did act outside it"}
job-not-done: {message: "the tool saw the fixture, but its job was not done: no change under owns, or actedWhen never held"}
nothing-deployed: {message: "the tool exited with 0, and the object that it was given is not there, or is not of its making"}
webhook-not-called: {message: "the webhook was never seen to be called"}
did-not-act: {message: "the tool did not act within {timeout}"}
deleted-by-another: *deleted
not-recreated:
  message: the tool makes a plain fixture again after deleting it, and did not do so for this one
  whose: tool
  nextStep: Read the tool's log for why it did not.
exited-before-settling: {<<: *exited, message: "before the fixture had settled, {detail}"}
not-settled: {message: "the time for this version ran out before the fixture had settled"}
revision-missed: {message: "the server had forgotten a revision that the tool wrote before kubeskew could read it"}
not-stored: {message: "the server did not store {detail}, although it should have"}
rejected-only-together:
  message: "a write with this field among others was refused, though none was refused alone: {detail}"
  whose: tool
  nextStep: Read the message for the fields that the tool cannot handle together.
changed-by-another: {message: "someone other than the tool changed {detail}"}
lost-in-exec-step:
  message: "the field vanished while this step of the profile ran: {detail}"
  whose: profile
  nextStep: If that program is part of the tool, test it with a profile of its own. If not, use a patch step in its place.
value-hidden: {message: "{detail} is a secret, which a recording does not keep; run the tool again"}
rollout-stalled:
  message: "the rollout did not complete within {timeout}: {detail}"
  whose: tool
  nextStep: Read the tool's log for what it waits for. If it is only slow, raise --timeout.
pods-missing:
  message: a plain {kind} ended up with Pods, and the one with a sleep hook and gRPC probes with none
  whose: tool
  nextStep: Read the tool's log for why it holds that workload back.
not-replayed: {message: "a write of the tool's could not be replayed"}

# Something excuses the check.
status-not-selected: &no-rule {message: "no rule of the tool's webhooks names {detail}"}
rules-exclude: *no-rule
opt-out-not-selected: {message: "the webhook's selectors or match conditions leave out an object that did not opt in"}
opt-out-denied: {message: "the webhook denies an object that lacks the values of the profile's set: {detail}"}
server-refuses-own: {message: "this server lacks a field, and refuses the object for {detail}"}
server-drops-own: {message: "the tool kept all that this server stores, but the server itself drops {detail}"}
server-is-newer: {message: "this server is newer than the catalogue, and refuses or does not store {detail}"}
needs-declined: &declines {message: "the profile declines {detail}"}
needs-untaken: {message: "the field does not work without {detail}, which the resource does not take"}
denied-by-policy: {message: "it is the tool's policy to refuse such an object: {detail}"}
skipped-by-policy: {message: "the tool leaves such an object alone, as it may"}
status-left-alone: {message: "the tool does not act on an object that is there already, with its status"}
field-declined: *declines
field-owned: {message: "the profile owns or overwrites {detail}, so its loss would not count"}
no-child-takes-it: {message: "none of the children takes this field"}
planted-not-taken: {message: "the resource takes no part in which this field is planted"}
nowhere-to-plant: {message: "a plain {detail} has no list of objects"}
not-shown-planted: {message: "the tool got the object in a way in which nothing can be planted, such as a WebSocket or a step of the profile"}
no-pods: {message: "even a plain {kind} ends up with no Pod, so nothing rolls out"}
nothing-to-roll-out: {message: "a plain workload rolls out, but the profile gives the tool neither a sleep hook nor a gRPC probe"}
