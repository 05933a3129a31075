package source

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// statAt describes a name in the directory fd, or fd itself if the name is empty.
func statAt(fd int, name, path string) (Info, error) {
	var st unix.Statx_t
	_, err := retry(func() (int, error) {
		return 0, unix.Statx(fd, name, unix.AT_EMPTY_PATH|unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &st)
	})
	if err != nil {
		return Info{}, err
	}
	info := Info{
		Path:     path,
		ID:       ID{Device: unix.Mkdev(st.Dev_major, st.Dev_minor), Inode: st.Ino},
		Mode:     fileMode(uint32(st.Mode)),
		UID:      st.Uid,
		GID:      st.Gid,
		Links:    st.Nlink,
		Size:     int64(st.Size),
		Accessed: timeOf(st.Atime),
		Modified: timeOf(st.Mtime),
		Changed:  timeOf(st.Ctime),
	}
	if st.Mask&unix.STATX_BTIME != 0 {
		info.ID.Birth = timeOf(st.Btime).UnixNano()
	}
	return info, nil
}

func timeOf(t unix.StatxTimestamp) time.Time { return time.Unix(t.Sec, int64(t.Nsec)) }

func fileType(mode uint32) fs.FileMode {
	switch mode & unix.S_IFMT {
	case unix.S_IFREG:
		return 0
	case unix.S_IFDIR:
		return fs.ModeDir
	case unix.S_IFLNK:
		return fs.ModeSymlink
	}
	return fs.ModeIrregular
}

func fileMode(mode uint32) fs.FileMode {
	m := fileType(mode) | fs.FileMode(mode)&fs.ModePerm
	if mode&unix.S_ISUID != 0 {
		m |= fs.ModeSetuid
	}
	if mode&unix.S_ISGID != 0 {
		m |= fs.ModeSetgid
	}
	if mode&unix.S_ISVTX != 0 {
		m |= fs.ModeSticky
	}
	return m
}
