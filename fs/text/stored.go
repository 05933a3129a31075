package text

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"allfs/formats"
	"allfs/fs/source"
)

// stored is one version of a stored file: a run of bytes that can only grow.
// Decoders see it up to the size at the last look, and never see a byte of
// another version.
type stored struct {
	// epoch counts the times that the file grew past an end that was reported.
	epoch atomic.Int64

	consumed atomic.Int64 // bytes read so far

	// assumed is set once a change of the ctime was put down to a rename or the
	// like without proof. That serves those who read already, but no one else.
	assumed atomic.Bool

	mu       sync.Mutex
	info     source.Info
	ends     uint64 // hash of the first and last bytes
	reported bool   // a decoder or an index relies on the present size
	sealed   bool   // more bytes would change the text so far, not extend it
	grew     time.Time
	checked  source.Info // the last state that was proved to be an append
	gone     bool
	seen     coverage
}

const (
	// endSize is how much of each end of a file is compared to tell an append
	// from a rewrite.
	endSize = formats.HeadSize

	// maxRecheck bounds what is read again only to prove that a rename was one.
	maxRecheck = 64 << 20

	// maxAppendCheck bounds what is read again to prove that an append was one.
	maxAppendCheck = 4 << 20

	// longestWrite is how long an append may take to show in the size.
	longestWrite = 250 * time.Millisecond
)

// newStored also returns the head of the file.
func newStored(s *session) (*stored, []byte, error) {
	// A file that is cut or rewritten in this moment gets a few more tries.
	for try := 0; ; try++ {
		info, err := s.file.Stat()
		if err != nil {
			return nil, nil, err
		}
		head, ends, err := readEnds(s.file, info)
		if errors.Is(err, io.EOF) {
			if try < 3 {
				continue
			}
			err = source.ErrChanged
		}
		return &stored{info: info, ends: ends}, head, err
	}
}

func readEnds(file io.ReaderAt, info source.Info) (head []byte, hash uint64, err error) {
	size := min(info.Size, 2*endSize)
	if info.Tag != "" { // which says more than the ends could, and costs no request
		size = min(size, endSize)
	}
	buf := make([]byte, size)
	head, tail := buf[:min(size, endSize)], buf[min(size, endSize):]
	if err = readFull(file, head, 0); err == nil {
		err = readFull(file, tail, info.Size-int64(len(tail)))
	}
	return head, xxhash.Sum64(buf), err
}

func readFull(file io.ReaderAt, p []byte, offset int64) error {
	if len(p) == 0 {
		return nil
	}
	if n, err := file.ReadAt(p, offset); n < len(p) {
		return err
	}
	return nil
}

// snapshot returns the state that the text is made from.
func (st *stored) snapshot() (source.Info, uint64) {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.info, st.ends
}

// finalSize is the size, for a caller whose result would change with it.
func (st *stored) finalSize() int64 {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.reported = true
	return st.info.Size
}

func (st *stored) seal() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.sealed = true
}

// readAt reads, and then makes sure that the bytes were of this version.
func (st *stored) readAt(s *session, p []byte, offset int64) (int, error) {
	var end error
	st.mu.Lock()
	if rest := st.info.Size - offset; rest < int64(len(p)) {
		p, end, st.reported = p[:max(rest, 0)], io.EOF, true
	}
	st.mu.Unlock()
	if len(p) == 0 {
		return 0, end
	}
	if err := readFull(s.file, p, offset); errors.Is(err, io.EOF) {
		return 0, source.ErrChanged
	} else if err != nil {
		return 0, err
	}
	st.consumed.Add(int64(len(p)))

	st.mu.Lock()
	defer st.mu.Unlock()
	if st.info.Tag == "" { // a remote file checks its own reads
		if _, err := st.compare(s, true); err != nil {
			return 0, err
		}
		st.seen.add(p, offset)
	}
	return len(p), end
}

// current reports whether now shows no change.
func (st *stored) current(now source.Info) bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	return !st.gone && sameState(st.info, now)
}

func sameState(a, b source.Info) bool {
	return a.ID == b.ID && a.Size == b.Size && a.Tag == b.Tag &&
		a.Modified.Equal(b.Modified) && (a.Tag != "" || a.Changed.Equal(b.Changed))
}

// follow takes in an append. It fails with source.ErrChanged after any other
// change to the bytes. If thorough, it may read the whole file to tell.
func (st *stored) follow(s *session, thorough bool) error {
	st.mu.Lock()
	defer st.mu.Unlock()
	now, err := st.compare(s, thorough)
	if err != nil || now.Size == st.info.Size {
		return err
	}
	_, ends, err := readEnds(s.file, now)
	if errors.Is(err, io.EOF) || st.sealed {
		st.gone = true
		return source.ErrChanged
	} else if err != nil {
		return err
	}
	st.info, st.ends = now, ends
	if st.reported {
		st.reported = false
		st.epoch.Add(1)
	}
	return nil
}

// compare returns the present state of a file that still holds this version.
func (st *stored) compare(s *session, thorough bool) (source.Info, error) {
	if st.gone {
		return source.Info{}, source.ErrChanged
	}
	now, err := s.file.Stat()
	if err == nil && now.Size == st.info.Size && !sameState(st.info, now) {
		now, err = awaitGrowth(s, now)
	}
	if err != nil || sameState(st.info, now) {
		return now, err
	}
	intact := now.Tag == "" && now.Size >= st.info.Size
	if intact {
		if intact, err = st.sameEnds(s); err != nil {
			return now, err
		}
	}
	switch {
	case !intact:
	case now.Size > st.info.Size:
		intact, err = st.onlyGrew(s, now)
	case thorough:
		intact, err = st.sameMiddle(s, now)
	default:
		intact = false
	}
	if err != nil {
		return now, err
	}
	if !intact {
		st.gone = true
		return now, source.ErrChanged
	}
	if now.Size == st.info.Size {
		st.info = now
	} else if st.grew = time.Now(); now.Changed.Before(st.grew) {
		st.grew = now.Changed // it may be long since the last look
	}
	return now, nil
}

func (st *stored) sameEnds(s *session) (bool, error) {
	_, ends, err := readEnds(s.file, st.info)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return ends == st.ends, err
}

// awaitGrowth returns the state of a file whose times have changed but not its
// size, which is how an append looks for a moment: write(2) sets the times first.
func awaitGrowth(s *session, now source.Info) (_ source.Info, err error) {
	size, wait := now.Size, min(longestWrite-time.Since(now.Changed), longestWrite)
	for end := time.Now().Add(wait); err == nil && now.Size == size && now.Modified.Equal(now.Changed) && time.Now().Before(end); {
		time.Sleep(time.Millisecond)
		now, err = s.file.Stat()
	}
	return now, err
}

// sameMiddle judges a file whose times changed but whose size and ends did not.
// A rename or a chmod looks like that, and so does a rewrite.
func (st *stored) sameMiddle(s *session, now source.Info) (bool, error) {
	st.seen.catchUp(s)
	seen, ok := st.seen.fingerprint()
	old := st.info
	if (!ok || seen.size > maxRecheck) && now.Modified.Equal(old.Modified) &&
		(now.Mode != old.Mode || now.UID != old.UID || now.GID != old.GID || now.Links != old.Links || s.moved(now)) {
		st.assumed.Store(true)
		return true, nil
	} else if !ok {
		return false, nil
	}
	return seen.matches(s)
}

// onlyGrew judges a file that is longer and still has its old ends. A large one
// is taken to be appended to, as a follower cannot read it whole for each line.
func (st *stored) onlyGrew(s *session, now source.Info) (bool, error) {
	if st.info.Size > maxAppendCheck || sameState(st.checked, now) {
		return true, nil
	}
	st.seen.catchUp(s)
	if seen, ok := st.seen.fingerprint(); ok {
		if same, err := seen.matches(s); !same {
			return false, err
		}
	}
	st.checked = now
	return true, nil
}

// beingWritten reports whether more bytes are to be expected.
func (st *stored) beingWritten(s *session) bool {
	if st.grewLately() || s.file.Writing() {
		return true
	}
	// The writer may have finished since the last look.
	info, _ := st.snapshot()
	now, err := s.file.Stat()
	return err == nil && now.Size > info.Size
}

func (st *stored) grewLately() bool {
	st.mu.Lock()
	defer st.mu.Unlock()
	return time.Since(st.grew) < lately
}
