package text

import (
	"io"
	"math"
	"path"
	"strings"

	"allfs/formats"
	"allfs/formats/all"
	"allfs/fs/seek"
)

// magicSize is enough of a head for every format to know its own.
const magicSize = 16

// undecided reports whether head, which the stack's layers yield, is too short
// to show a format that the name promises. Were it shown as text, `tail -F`
// would print the first bytes of a magic number.
func (k *stack) undecided(head []byte) bool {
	if len(head) == 0 || len(head) >= magicSize || head[len(head)-1] == '\n' {
		return false
	}
	if _, container := all.Detect(head, nil); container != nil {
		return false
	}
	promised := 0
	for _, ext := range strings.Split(strings.ToLower(path.Base(k.file.ref.Info.Path)), ".")[1:] {
		if all.IsCodecExtension(ext) || all.ContainerByExtension(ext) != nil {
			promised++
		}
	}
	return promised > len(k.layers)
}

// holdingDecoder yields nothing while the file is being written, and then its input as it is.
func (k *stack) holdingDecoder() seek.Decoder {
	depth := len(k.layers)
	return k.decoder(func(s *session, _ formats.Checkpoint, _ formats.Observer) (io.ReadCloser, error) {
		k.stored.finalSize() // so that an append outdates the answer
		if k.stored.beingWritten(s) {
			return nil, errHeldBack
		}
		k.stored.seal()
		return io.NopCloser(io.NewSectionReader(k.input(s, depth), 0, math.MaxInt64)), nil
	})
}
