package seek

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"testing"

	"allfs/formats"
	"allfs/formats/formatstest"
)

// testdata/version1.index was written for this key and a fake of these measures.
// It must never be made again: it stands for the indexes on users' disks.
var version1Key = Key{1, 2, 3}

const (
	version1File  = "testdata/version1.index"
	version1Size  = 20<<20 + 5
	version1Every = 100_001
)

func TestVersion1StillLoads(t *testing.T) {
	x, err := decodeIndex(formatstest.ReadFile(t, version1File), version1Key)
	if err != nil || string(x.Proof) != "proof" {
		t.Fatalf("got %v, %v", x, err)
	}
	s := newStream(t, NewCache(0, nil), &fake{size: version1Size, every: version1Every})
	s.Restore(x)
	wantDecoded(t, s.cache, 0, func() {
		mustMeasure(t, s, version1Size)
		if head, err := s.Head(t.Context()); err != nil || !bytes.Equal(head, noise()[:formats.HeadSize]) {
			t.Errorf("got a head of %d bytes, %v", len(head), err)
		}
	})
	for offset := int64(version1Size - 1); offset > 0; offset -= 4 * mib {
		wantDecoded(t, s.cache, 5*mib, func() { mustRead(t, s.NewReader(), offset, 1) })
	}
}

func TestUnfinishedIndexResumes(t *testing.T) {
	first := newStream(t, NewCache(0, nil), &fake{size: long, every: 65_537})
	mustRead(t, first.NewReader(), long/2, 1)
	store := newTestStore(t, mib)
	store.Save(Key{}, first.Index())

	second := newStream(t, first.cache, &fake{size: long, every: 65_537})
	second.Restore(store.Load(Key{}))
	wantDecoded(t, second.cache, long/2+span, func() { mustMeasure(t, second, long) })
}

func TestIndexDoesNotHideDamage(t *testing.T) {
	damage := formats.Corruptf("checksum")
	for _, headers := range []bool{false, true} {
		first := newStream(t, NewCache(0, nil), &fake{size: 2 * span, every: 65_537, headers: headers, ending: damage})
		if _, err := first.Measure(t.Context()); err != nil {
			t.Fatal(err)
		}
		second := newStream(t, first.cache, &fake{size: 2 * span, every: 65_537, ending: damage})
		second.Restore(first.Index())
		if end, err := second.Measure(t.Context()); err != nil || end != (End{2 * span, damage}) {
			t.Errorf("headers %v: got %+v, %v", headers, end, err)
		}
	}
}

func TestIndexTakenWhileHeadersAreReadSaysSo(t *testing.T) {
	s := newStream(t, NewCache(0, nil), &fake{size: 2 * span})
	s.decoder.Measure = func(obs formats.Observer) (int64, bool) {
		if obs.Mark(checkpointAt(span)); !s.Index().skimmed {
			t.Error("a checkpoint from a header passes for one from decoding")
		}
		return 2 * span, true
	}
	mustMeasure(t, s, 2*span)
}

func TestAlteredIndexIsRefused(t *testing.T) {
	file := formatstest.ReadFile(t, version1File)
	if _, err := decodeIndex(file, Key{}); err == nil {
		t.Error("it loads under another key")
	}
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		for _, altered := range [][]byte{flipped, file[:i]} {
			if _, err := decodeIndex(altered, version1Key); err == nil {
				t.Fatalf("it loads with a flip or cut at byte %d", i)
			}
		}
	}
}

// FuzzIndex mends the checksum, so that the fields are reached.
func FuzzIndex(f *testing.F) {
	for _, file := range [][]byte{formatstest.ReadFile(f, version1File), (&Index{size: -1}).encode(version1Key)} {
		f.Add(file[:len(file)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		x, err := decodeIndex(binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.ChecksumIEEE(body)), version1Key)
		if err != nil {
			return
		}
		if again, err := decodeIndex(x.encode(version1Key), version1Key); err != nil || !reflect.DeepEqual(again, x) {
			t.Errorf("written and read again, it differs: %v", err)
		}
		for _, cp := range x.points.list {
			_, _ = cp.unpack() // it may fail, but not panic
			if found := x.points.before(cp.text); found.text != cp.text {
				t.Errorf("the checkpoint at %d is not found", cp.text)
			}
		}
	})
}
