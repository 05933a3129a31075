package text

import (
	"errors"
	"io"

	"github.com/cespare/xxhash/v2"
)

// maxCatchUp bounds what is read only to complete a fingerprint.
const maxCatchUp = 4 << 20

// fingerprint is a hash of the first bytes of a stored file. It tells a rename,
// which changes only the ctime, from a rewrite that kept size, mtime and ends.
type fingerprint struct {
	size int64
	hash uint64
}

func (f fingerprint) matches(s *session) (bool, error) {
	var c coverage
	err := c.readTo(s, f.size)
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	got, _ := c.fingerprint()
	return err == nil && got == f, err
}

// coverage hashes stored bytes as decoders read them, which costs no I/O.
type coverage struct {
	digest   *xxhash.Digest // of the first hashed bytes
	hashed   int64
	relied   int64       // the text so far depends on the bytes up to here
	restored fingerprint // from an index
}

func (c *coverage) add(p []byte, offset int64) {
	end := offset + int64(len(p))
	c.relied = max(c.relied, end)
	if offset <= c.hashed && c.hashed < end {
		if c.digest == nil {
			c.digest = xxhash.New()
		}
		_, _ = c.digest.Write(p[c.hashed-offset:]) // never fails
		c.hashed = end
	}
}

// fingerprint returns one of all that the text depends on, if there is one.
func (c *coverage) fingerprint() (fingerprint, bool) {
	if c.restored.size >= c.relied {
		return c.restored, true
	}
	if c.hashed < c.relied {
		return fingerprint{}, false
	}
	return fingerprint{c.hashed, c.digest.Sum64()}, true
}

// catchUp hashes what decoders skipped, if that is little.
func (c *coverage) catchUp(s *session) {
	if _, ok := c.fingerprint(); !ok && c.relied-c.hashed <= maxCatchUp {
		_ = c.readTo(s, c.relied) // without it, a rename costs the index
	}
}

func (c *coverage) readTo(s *session, end int64) error {
	buf := make([]byte, min(end-c.hashed, 256<<10))
	for c.hashed < end {
		p := buf[:min(end-c.hashed, int64(len(buf)))]
		if err := errors.Join(s.ctx.Err(), readFull(s.file, p, c.hashed)); err != nil {
			return err
		}
		c.add(p, c.hashed)
	}
	return nil
}
