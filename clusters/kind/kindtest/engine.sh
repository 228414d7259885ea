#!/bin/sh
# Answers what kind asks of Docker up to `kubeadm init`, which fails. Its state is in its own folder.
state=$(dirname "$0")
if [ "$(basename "$0")" != docker ] || [ ! -e "$state/before" ]; then
	echo "cannot connect to the $(basename "$0") daemon" >&2
	exit 1
fi
echo "$*" >>"$state/commands"
for last; do :; done
cluster=$(echo "$*" | sed -n 's/.*io.x-k8s.kind.cluster=\([^ ]*\).*/\1/p')
# shellcheck source=/dev/null
. "$state/before"

case "$*" in
-v) echo "Docker version 26.1.5" ;;
info*) echo '{"CgroupDriver": "systemd", "CgroupVersion": "2"}' ;;
network*IPAM*) echo 172.18.0.0/16 ;;
network*) echo kind ;;
run*) echo "$last" >"$state/clusters/$cluster" ;;
rm*) rm "$state/clusters/${last%-control-plane}" ;;
ps*Names*) if [ -e "$state/clusters/$cluster" ]; then echo "$cluster-control-plane"; fi ;;
ps*) ls "$state/clusters" ;;
logs*) echo "Reached target Multi-User System." ;;
inspect*role*) echo control-plane ;;
inspect*IPAddress*) echo 172.18.0.2, ;;
*inspect*) echo sha256:0000 ;;
*"cat /kind/version") sed 's/.*:\(v[0-9.]*\).*/\1/' "$state/clusters/$(echo "$*" | sed 's/.* \(.*\)-control-plane .*/\1/')" ;;
*"cp /dev/stdin /kind/kubeadm.conf") cat >"$state/kubeadm.conf" ;;
*"kubeadm init"*)
	printf 'I0101 00:00:00.000000 1 round_trippers.go:553] GET /healthz\nthe kubelet is not healthy\nmain.main\n\tcmd/kubeadm/kubeadm.go:25\n'
	exit 1
	;;
*kubelet.service) echo 'kubelet[1]: E0101 run.go:72] "command failed" err="no cgroup"' ;;
esac
