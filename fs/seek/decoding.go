package seek

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"allfs/formats"
)

// decoding is one run of a decoder. Only its cursor's goroutine uses it.
type decoding struct {
	stream *Stream
	from   checkpoint
	reader io.ReadCloser
	text   int64
}

// nextBlock returns the next aligned block, which is short only with an error.
func (d *decoding) nextBlock() ([]byte, error) {
	buf, n := newBuffer(), 0
	err := guard(func() (err error) {
		if d.reader == nil {
			if err = d.open(buf); err != nil {
				return err
			}
		}
		if n, err = d.fill(buf); err != nil {
			return err
		}
		// A reader that trusts the size never asks what follows the last byte,
		// so a bad trailer must be found before the last block is out.
		if end, ok := d.stream.End(); ok && end.Size == d.text {
			if extra, err := d.fill(make([]byte, 1)); extra == 0 {
				return err
			}
			d.text--
			return errOtherSize // unless the input has grown, which publish knows
		}
		return nil
	})
	if err != io.EOF && errors.Is(err, io.EOF) && !errors.Is(err, ErrTransient) { //nolint:errorlint // only a bare EOF is a sound end
		err = formats.Truncatedf("%s", err.Error())
	}
	if n > blockSize/2 {
		return buf[:n], err
	}
	defer recycle(buf)
	return slices.Clone(buf[:n]), err
}

// open starts the decoder and skips to the first block boundary.
func (d *decoding) open(scratch []byte) error {
	from, err := d.from.unpack()
	if err != nil {
		return fmt.Errorf("%w a checkpoint: %w", ErrTransient, err)
	}
	reader, err := d.stream.decoder.Open(from, observer{s: d.stream})
	if err != nil {
		return err
	}
	d.reader = reader
	_, err = d.fill(scratch[:(blockSize-d.text%blockSize)%blockSize])
	return err
}

// fill is io.ReadFull, but keeps the decoder's own error.
func (d *decoding) fill(buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var got int
		got, err = d.reader.Read(buf[n:])
		n += got
	}
	d.text += int64(n)
	d.stream.cache.decoded.Add(int64(n))
	return n, err
}

func (d *decoding) close() {
	if d.reader != nil {
		_ = guard(d.reader.Close) // all that it could report, Read has
	}
}

// guard makes a decoder's panic cost one file rather than the process.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", formats.ErrPanic, cause)
		}
	}()
	return f()
}
