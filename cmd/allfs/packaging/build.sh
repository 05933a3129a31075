#!/bin/bash
# Builds a tarball and a Debian package for each architecture: build.sh VERSION OUT_DIR ARCH...
set -euo pipefail
umask 022
version=$1 out=$(realpath -m "$2") here=$(realpath "$(dirname "$0")")
shift 2
cd "$here/../../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"
rm -f "$out"/allfs[-_]*

build() { CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=v$version" -o "$1" ./cmd/allfs; }

# The binary is static, so the licences of all that is in it go with it.
licences() {
	cat LICENSE
	printf '\n==== Go ====\n\n'
	cat "$(go env GOROOT)/LICENSE"
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/allfs | sort -u |
		while read -r module dir; do
			printf '\n==== %s ====\n\n' "$module"
			find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done
}

# What is the same for every architecture, as it lies below /usr.
common=$work/common
put() { install -D -m 644 /dev/stdin "$common/$1"; }
build "$work/allfs"
"$work/allfs" man | gzip -9n | put share/man/man1/allfs.1.gz
"$work/allfs" completion bash | put share/bash-completion/completions/allfs
"$work/allfs" completion zsh | put share/zsh/vendor-completions/_allfs
"$work/allfs" completion fish | put share/fish/vendor_completions.d/allfs.fish
put lib/systemd/system/allfs@.service <"$here/allfs@.service"
licences | put share/doc/allfs/copyright
cp -r README.md docs "$common/share/doc/allfs"

for arch; do
	root=$work/$arch
	mkdir -p "$root/DEBIAN"
	cp -r "$common" "$root/usr"
	GOARCH=$arch build "$root/usr/bin/allfs"
	name=allfs-$version-linux-$arch
	tar -C "$root" --owner=0 --group=0 --transform "s,^usr,$name," -czf "$out/$name.tar.gz" usr

	# mount(8) looks for its helper in /sbin, which need not be /usr/sbin.
	mkdir "$root/sbin"
	ln -s /usr/bin/allfs "$root/sbin/mount.fuse.allfs"
	cat >"$root/DEBIAN/control" <<-END
		Package: allfs
		Version: ${version//-/+}
		Architecture: $arch
		Maintainer: The allfs project
		Installed-Size: $(du -sk "$root/usr" | cut -f 1)
		Depends: fuse3
		Section: utils
		Priority: optional
		Description: mount a tree of compressed logs and data files as text
		 A read-only FUSE filesystem that shows gzip, bzip2, lzo, zstd, xz,
		 SequenceFile, RCFile, Avro, Parquet and ORC files as seekable text, from a
		 local disk, HDFS or S3, with filters on Hive-style partitions.
	END
	dpkg-deb --root-owner-group -Zxz -z1 --build "$root" "$out"
done
(cd "$out" && sha256sum allfs[-_]* >SHA256SUMS)
