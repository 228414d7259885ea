apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: Job
    metadata:
      name: migrate
      namespace: shop
      uid: 6f1c
      resourceVersion: "812"
      creationTimestamp: 2024-05-01T10:00:00Z
      annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", team: blue}
      labels: {controller-uid: 6f1c, app: shop}
    spec:
      selector: {matchLabels: {batch.kubernetes.io/controller-uid: 6f1c}}
      template:
        metadata:
          creationTimestamp: null
          labels: {batch.kubernetes.io/controller-uid: 6f1c, job-name: migrate, app: shop}
        spec:
          containers: [{name: migrate, image: shop, fieldOfTheFuture: 1}]
    status: {succeeded: 1}
  - apiVersion: v1
    kind: Pod
    metadata:
      generateName: web-
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: 77aa}]
    spec:
      nodeName: node-1
      priority: 0
      containers:
        - name: web
          volumeMounts: [{name: kube-api-access-x7k2p, mountPath: /token}]
      volumes: [{name: kube-api-access-x7k2p}, {name: cache}]
  - {apiVersion: v1, kind: Secret, metadata: {name: password}}
