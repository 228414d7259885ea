name: kubeskew
description: Test whether a Kubernetes tool damages objects that are newer than it is
branding:
  icon: check-circle
  color: blue

inputs:
  profile:
    description: The tool's profile, as a file or a built-in name
    required: true
  k8s:
    description: Kubernetes versions, such as 1.30, latest, 1.28-latest or all. By default those in the profile's k8s, or else 1.23-1.34
  backend:
    description: apiserver, kind or existing
    default: apiserver
  kubeconfig:
    description: The file that names the cluster, for the back end "existing"
  context:
    description: The context in that file. Its current one by default
  audit-log:
    description: That cluster's audit log, if the job can read the file
  local:
    description: true runs the profile's command, although it has an install and the cluster runs pods
  timeout:
    description: How long the tool may take to start, and to act, such as 30s
  cluster-timeout:
    description: How long it may take to create a kind cluster, such as 20m
  settle:
    description: How long to watch for further writes, such as 2s
  watch:
    description: The least time to observe a running tool after it first acts. By default the profile's watch, or else 35s
  set:
    description: Variables of the profile, one NAME=VALUE a line
  checks:
    description: Run only the checks that this filter selects
  kinds:
    description: Run only these of the profile's kinds, such as Deployment,Pod
  gates:
    description: all or default
  strict:
    description: true makes warnings failures
    default: "false"
  baseline:
    description: A baseline file, or an earlier report outside the folder "out". Its failures do not fail the job
  out:
    description: The folder for the report
    default: kubeskew-report
  artifact:
    description: The name under which the report is uploaded. It must differ between the jobs of a matrix. Empty uploads nothing
    default: kubeskew-report

outputs:
  verdict:
    description: pass, fail or inconclusive. Empty if the run did not start
    value: ${{ steps.run.outputs.verdict }}

runs:
  using: composite
  steps:
    - id: locate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/locate-cache.sh"'
      env:
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_GATES: ${{ inputs.gates }}
        INPUT_K8S: ${{ inputs.k8s }}
        INPUT_BACKEND: ${{ inputs.backend }}

    # setup-go changes PATH and GOTOOLCHAIN for the rest of the job, so it is only for a runner with no Go that can fetch ours.
    - if: steps.locate.outputs.has-go != 'true'
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false

    - if: steps.locate.outputs.has-go != 'true'
      shell: bash
      run: echo "GOTOOLCHAIN=$EARLIER" >>"$GITHUB_ENV"
      env:
        EARLIER: ${{ steps.locate.outputs.toolchain }}

    - id: restore
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.locate.outputs.dir }}
        key: ${{ steps.locate.outputs.key }}
        # After an edit of the profile, most of the servers are the same.
        restore-keys: ${{ steps.locate.outputs.key-prefix }}

    - if: steps.locate.outputs.tag != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/download.sh"'
      env:
        KUBESKEW: ${{ steps.locate.outputs.program }}
        REPOSITORY: ${{ steps.locate.outputs.repository }}
        TAG: ${{ steps.locate.outputs.tag }}

    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/build.sh"'
      env:
        KUBESKEW: ${{ steps.locate.outputs.program }}
        TAG: ${{ steps.locate.outputs.tag }}
        GOTOOLCHAIN: auto

    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/ci/run.sh"'
      env:
        KUBESKEW: ${{ steps.locate.outputs.program }}
        # A built-in profile may build its tool with a newer Go than the job has.
        GOTOOLCHAIN: auto
        KUBESKEW_CACHE: ${{ steps.locate.outputs.dir }}/cache
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_K8S: ${{ inputs.k8s }}
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_KUBECONFIG: ${{ inputs.kubeconfig }}
        INPUT_CONTEXT: ${{ inputs.context }}
        INPUT_AUDIT_LOG: ${{ inputs.audit-log }}
        INPUT_LOCAL: ${{ inputs.local }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_CLUSTER_TIMEOUT: ${{ inputs.cluster-timeout }}
        INPUT_SETTLE: ${{ inputs.settle }}
        INPUT_WATCH: ${{ inputs.watch }}
        INPUT_SET: ${{ inputs.set }}
        INPUT_CHECKS: ${{ inputs.checks }}
        INPUT_KINDS: ${{ inputs.kinds }}
        INPUT_GATES: ${{ inputs.gates }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_OUT: ${{ inputs.out }}

    # A tool that fails needs the cache most. An inconclusive run may have left it half full.
    - if: always() && steps.restore.outputs.cache-hit != 'true' && contains(fromJSON('["pass", "fail"]'), steps.run.outputs.verdict)
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.locate.outputs.dir }}
        key: ${{ steps.locate.outputs.key }}

    - if: always() && inputs.artifact != '' && steps.run.outputs.verdict != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out || 'kubeskew-report' }}
        # The saved inputs may have a folder such as .github.
        include-hidden-files: true
