apiVersion: kubeskew/v1
name: helm
type: deployer
kinds: [Deployment]
vars: {binary: helm}
command: ["${binary}", upgrade, --install, "${case}", "${workDir}/chart", "--namespace=${namespace}", "--set-file=manifest=${input}"]
env:
  KUBECACHEDIR: "${workDir}/cache"
  # Not the user's own plug-ins and repositories.
  HELM_CACHE_HOME: "${workDir}/helm"
  HELM_CONFIG_HOME: "${workDir}/helm"
  HELM_DATA_HOME: "${workDir}/helm"
  HELM_DRIVER: secret
files:
  chart/Chart.yaml: "{apiVersion: v2, name: fixture, version: 0.1.0}"
  chart/templates/fixture.yaml: "{{ .Values.manifest }}"
