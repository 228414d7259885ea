#!/usr/bin/env bash
# Puts the named programs into bin/tools/bin, unless they are at hand. The Makefile adds that folder to PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/bin/tools
export PATH=$prefix/bin:$PATH
conda=$(command -v micromamba || command -v mamba || command -v conda || true)

from_conda() {
  local program=$1 package=$2 file=${3:-$1}
  [ -n "$conda" ] || return 1
  "$conda" create --quiet --yes --prefix "$prefix/$program" --override-channels --channel conda-forge "$package" || return 1
  ln -sf "$prefix/$program/bin/$file" "$prefix/bin/$program"
}

from_go() { GOBIN=$prefix/bin go install "$1"; }

# System packages are installed unasked only by root, or in CI.
from_apt() {
  local as_root=()
  command -v apt-get >/dev/null || return 1
  if [ "$(id -u)" -ne 0 ]; then
    [ -n "${CI:-}" ] || return 1
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$1" >/dev/null
}

install() {
  case $1 in
    actionlint) from_conda actionlint actionlint=1.7.12 || from_go github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
    golangci-lint) from_conda golangci-lint golangci-lint=2.12.2 || from_go github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2 ;;
    helm) from_conda helm kubernetes-helm=4.2.0 || from_go helm.sh/helm/v4/cmd/helm@v4.2.0 ;;
    helm-3.9) from_conda helm-3.9 kubernetes-helm=3.9.0 helm ;;
    kustomize) from_conda kustomize kustomize=5.8.1 || from_go sigs.k8s.io/kustomize/kustomize/v5@v5.8.1 ;;
    kubectl) from_conda kubectl kubernetes-client ;;
    etcd) from_conda etcd etcd || from_apt etcd-server ;;
    shellcheck) from_conda shellcheck shellcheck || from_apt shellcheck ;;
    *) from_apt "$1" ;;
  esac
}

# The tests expect the behaviour of some releases, so another on PATH will not do.
is_at_hand() {
  case $1 in
    helm | kustomize) [ -x "$prefix/bin/$1" ] ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

mkdir -p "$prefix/bin"
missing=()
for program in "$@"; do
  if ! is_at_hand "$program"; then
    echo "installing $program"
    install "$program" || true
    is_at_hand "$program" || missing+=("$program")
  fi
done
if [ ${#missing[@]} -gt 0 ]; then
  echo "Could not install: ${missing[*]}. Put micromamba on PATH, or the programs in bin/tools/bin." >&2
  exit 1
fi
