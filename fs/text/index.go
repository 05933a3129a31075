package text

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"

	"allfs/formats"
	"allfs/fs/seek"
	"allfs/fs/source"
)

// saveStep is the progress that makes an unfinished index worth writing.
const saveStep = 64 << 20

// savedIndex is how far the index on disk goes.
type savedIndex struct {
	mu       sync.Mutex
	progress int64
}

// proof is what an index knows of the local file that it was made from, beyond
// its key. It is stored with encoding/binary, little-endian.
type proof struct {
	Ends    uint64
	Changed int64 // the ctime, in nanoseconds

	// A fingerprint; Hashed is zero if there is none.
	Hashed int64
	Hash   uint64
}

// key leaves out the path of a local file, so that its index outlives a log
// rotation, and the device, whose number a reboot may change.
func (k *stack) key(l *layer, info source.Info) seek.Key {
	identity := fmt.Sprint(info.ID.Inode, info.Modified.UnixNano())
	if info.Tag != "" {
		identity = fmt.Sprintf("%q %q", k.file.location(), info.Tag)
	}
	return sha256.Sum256(fmt.Appendf(nil, "%d %d %s %s", formats.Revision, info.Size, identity, l.name))
}

// worthIndex reports whether the layer costs more to decode than its index to load.
func (l *layer) worthIndex(info source.Info) bool {
	return l.name != "" && (info.Size > SmallFile || info.Tag != "" || l.stream.Reached() > glanceLimit)
}

// restore gives a new layer its index from disk, if there is one that fits. If
// thorough, it may read the whole stored file to tell.
func (k *stack) restore(s *session, l *layer, thorough bool) bool {
	st := k.stored
	info, ends := st.snapshot()
	if l.name == "" {
		return false
	}
	index := k.file.lib.store.Load(k.key(l, info))
	if index == nil {
		return false
	}
	var p proof
	if _, err := binary.Decode(index.Proof, binary.LittleEndian, &p); err != nil || p.Ends != ends {
		return false
	}
	hashed := fingerprint{p.Hashed, p.Hash}
	touched := info.Tag == "" && p.Changed != info.Changed.UnixNano()
	if touched {
		if !thorough || hashed.size <= 0 || hashed.size > info.Size {
			return false
		}
		if same, _ := hashed.matches(s); !same {
			return false
		}
	}
	if st.finalSize() != info.Size {
		return false
	}
	st.rely(hashed)
	l.stream.Restore(index)
	if !touched { // else it is saved again, with the new ctime
		l.saved.progress = l.stream.Progress()
	}
	return true
}

// rely notes that the text now rests on an index with this fingerprint.
func (st *stored) rely(on fingerprint) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if on.size == 0 {
		st.seen.relied = st.info.Size
	} else if on.size > st.seen.restored.size {
		st.seen.restored, st.seen.relied = on, max(st.seen.relied, on.size)
	}
}

// save writes the indexes that have grown. atEnd tells that the text has just
// been measured. A file that is growing would outdate its index at once.
func (k *stack) save(s *session, atEnd bool) {
	if k.file.lib.store == nil || k.stored.grewLately() {
		return
	}
	for _, l := range k.layers {
		k.saveLayer(s, l, atEnd)
	}
}

func (k *stack) saveLayer(s *session, l *layer, atEnd bool) {
	info, _ := k.stored.snapshot()
	if !l.worthIndex(info) {
		return
	}
	l.saved.mu.Lock()
	defer l.saved.mu.Unlock()
	progress := l.stream.Progress()
	_, ended := l.stream.End()
	if gain := progress - l.saved.progress; gain <= 0 || gain < saveStep && !atEnd && !ended {
		return
	}
	index := l.stream.Index()
	p, ok := k.stored.prove(s, info)
	if !ok {
		return
	}
	index.Proof, _ = binary.Append(nil, binary.LittleEndian, p) // never fails for a type of fixed size
	k.file.lib.store.Save(k.key(l, info), index)
	l.saved.progress = progress
}

// prove reports false if the file is no longer as info shows it.
func (st *stored) prove(s *session, info source.Info) (proof, bool) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if info.Tag != "" {
		return proof{Ends: st.ends}, !st.gone
	}
	st.seen.catchUp(s)
	seen, _ := st.seen.fingerprint()
	now, err := s.file.Stat()
	p := proof{Ends: st.ends, Changed: info.Changed.UnixNano(), Hashed: seen.size, Hash: seen.hash}
	return p, err == nil && !st.gone && !st.assumed.Load() && sameState(info, now)
}
