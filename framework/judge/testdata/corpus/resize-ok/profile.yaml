apiVersion: kubeskew/v1
name: resize-ok
type: controller
kinds: [Pod]
set:
  pod.spec.containers[name=sized].image: example.com/sized:1
  pod.spec.containers[name=sized].resources.requests.cpu: 1m
trigger:
  - exec: [kubectl, patch, pod, "${case}", --subresource=resize, -p, '{"spec":{"containers":[{"name":"sized","resources":{"requests":{"cpu":"2m"}}}]}}']
owns: ["pod.spec.containers[name=sized].resources.requests.cpu"]
