#!/bin/bash
# Runs the main job outside the checkout: from the package, the tarball and `go install`.
# It needs root, installs the package, and removes it again: try.sh DIST_DIR
set -euo pipefail
dist=$(realpath "$1") checkout=$(realpath "$(dirname "$0")/../../..") arch=$(dpkg --print-architecture)
if dpkg -s allfs >/dev/null 2>&1; then
	echo "allfs is installed already, and this would remove it" >&2
	exit 1
fi
work=$(mktemp -d)
trap 'umount "$work/mnt" 2>/dev/null || true; dpkg -P allfs >/dev/null; rm -rf "$work"' EXIT
cd "$work"
export XDG_CACHE_HOME=$work/cache GOCACHE=$(go env GOCACHE)

mkdir -p logs/type={1,3} mnt
seq 200000 >want
gzip <want | tee logs/type=1/a.gz >logs/type=3/a.gz

# check NAME MOUNT_COMMAND...
check() {
	"${@:2}"
	cmp want mnt/type=1/a.gz
	test "$(ls mnt)" = type=1
	umount mnt
	echo "ok: $1"
}

dpkg -i "$dist"/allfs_*_"$arch".deb >/dev/null
check "the package" /usr/bin/allfs logs mnt -o 'filter=type<=2'
check "mount -t" mount -t fuse.allfs -o 'ro,noatime,filter=type<=2' logs mnt
echo "$work/logs $work/mnt fuse.allfs defaults,nofail,_netdev,x-systemd.automount,allow_other,filter=type\\040<=\\0402 0 0" >fstab
check "fstab" mount --fstab fstab "$work/mnt"

systemd-analyze verify --man=no allfs@logs.service
# A slim system may leave manual pages out when it installs, so this one comes from the archive.
dpkg-deb --fsys-tarfile "$dist"/allfs_*_"$arch".deb | tar -xO ./usr/share/man/man1/allfs.1.gz | zcat >allfs.1
man --warnings -l allfs.1 2>warnings | grep cache_mem >/dev/null
test ! -s warnings
bash -n /usr/share/bash-completion/completions/allfs
echo "ok: the unit, the manual page and the completion"

tar -xf "$dist"/allfs-*-linux-"$arch".tar.gz
check "the tarball" allfs-*/bin/allfs logs mnt -o 'filter=type<=2'

(cd "$checkout" && GOBIN=$work/go go install ./cmd/allfs)
check "go install" go/allfs logs mnt -o 'filter=type<=2'
