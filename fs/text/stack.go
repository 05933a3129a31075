package text

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"allfs/formats"
	"allfs/formats/render"
	"allfs/fs/seek"
	"allfs/resolve"
)

// stack is the layers that make a file's text. A plain file has none.
type stack struct {
	file     *File
	stored   *stored
	plan     *resolve.Plan // nil if there can be none; the top layer then says why
	layers   []*layer
	siblings []sibling

	// tentative marks a plan made from a head that may yet grow.
	tentative bool
}

// layer is one step of a plan.
type layer struct {
	stream *seek.Stream
	name   string // of this step and those below, for the index's key
	saved  savedIndex
}

// errNoIndex ends a build that may use indexes but not decode.
var errNoIndex = errors.New("no index")

// buildStack resolves a file's plan and stacks its layers. If shallow, it gives
// up with errNoIndex at a layer that it would have to decode.
func (f *File) buildStack(ctx context.Context, s *session, st *stored, head []byte, shallow bool) (_ *stack, err error) {
	k := &stack{file: f, stored: st, tentative: len(head) < formats.HeadSize}
	defer func() {
		if err != nil {
			k.discard()
		}
	}()
	var failed error // of reading, as opposed to the file's own faults
	plan, planErr := f.lib.resolver.Resolve(resolve.File{
		Path: f.location(), Head: head, Partitions: f.ref.Partitions,
		Unwrap: func(codec *formats.Codec) ([]byte, error) {
			if failed = k.push(s, codec.Name, k.codecDecoder(codec), shallow); failed == nil {
				head, failed = k.top().Head(ctx)
			}
			k.tentative = k.tentative || len(head) < formats.HeadSize
			return head, failed
		},
		Sibling: func(name string) ([]byte, error) {
			data, seen, err := f.readSibling(name)
			if k.siblings = append(k.siblings, seen); errors.Is(err, seek.ErrTransient) {
				failed = err
			}
			return data, err
		},
	})
	switch {
	case failed != nil:
		return nil, failed
	case planErr != nil:
		return k, k.push(s, "", k.decoder(func(*session, formats.Checkpoint, formats.Observer) (io.ReadCloser, error) {
			return nil, planErr
		}), false)
	}
	k.plan = plan
	if k.undecided(head) {
		if err := k.push(s, "", k.holdingDecoder(), false); err != nil {
			return nil, err
		}
	}
	if program := plan.Program(); program != nil {
		d := k.codecDecoder(program)
		d.Volatile = true
		st.seal()
		if err := k.push(s, "", d, shallow); err != nil {
			return nil, err
		}
	}
	if plan.Rows() {
		digest := plan.Digest()
		if err := k.push(s, hex.EncodeToString(digest[:]), k.rowDecoder(), shallow); err != nil {
			return nil, err
		}
	}
	return k, nil
}

// push adds a layer. One without a name, and any above it, has no index on disk.
func (k *stack) push(s *session, name string, d seek.Decoder, shallow bool) error {
	l := &layer{name: name, stream: k.file.lib.cache.NewStream(d)}
	if n := len(k.layers); n > 0 && name != "" {
		if l.name = k.layers[n-1].name; l.name != "" {
			l.name += "/" + name
		}
	}
	k.layers = append(k.layers, l)
	if !k.restore(s, l, !shallow) && shallow {
		return errNoIndex
	}
	return nil
}

func (k *stack) plain() bool       { return len(k.layers) == 0 }
func (k *stack) top() *seek.Stream { return k.layers[len(k.layers)-1].stream }
func (k *stack) volatile() bool    { return k.plan != nil && k.plan.Program() != nil }
func (k *stack) growable() bool    { return k.plan != nil && !k.volatile() && !k.plan.Footer() }

func (k *stack) digest() (digest [32]byte) {
	if k.plan != nil {
		digest = k.plan.Digest()
	}
	return digest
}

// input returns what the layer at a depth reads.
func (k *stack) input(s *session, depth int) formats.Input {
	if depth == 0 {
		return storedInput{s, k.stored}
	}
	below := k.layers[depth-1].stream
	return layerInput{s, below, below.NewReader()}
}

// decoder binds open to the session of the moment.
func (k *stack) decoder(open func(*session, formats.Checkpoint, formats.Observer) (io.ReadCloser, error)) seek.Decoder {
	return seek.Decoder{
		Epoch: k.stored.epoch.Load,
		Warn:  k.file.warn,
		Open: func(from formats.Checkpoint, obs formats.Observer) (io.ReadCloser, error) {
			s, err := k.file.currentSession()
			if err != nil {
				return nil, fmt.Errorf("%w a closed file: %w", seek.ErrTransient, err)
			}
			failure := s.watch()
			r, err := open(s, from, obs)
			if err != nil {
				return nil, transientIf(failure, err)
			}
			return trusted{r, failure}, nil
		},
	}
}

func (k *stack) codecDecoder(codec *formats.Codec) seek.Decoder {
	depth := len(k.layers)
	d := k.decoder(func(s *session, from formats.Checkpoint, obs formats.Observer) (io.ReadCloser, error) {
		return codec.Open(k.input(s, depth), from, obs)
	})
	d.Concurrent = codec.Concurrent
	if codec.Measure != nil && k.file.lib.trustHeaders {
		d.Measure = func(obs formats.Observer) (int64, bool) {
			s, err := k.file.currentSession()
			if err != nil {
				return 0, false
			}
			failure := s.watch()
			size, ok := codec.Measure(k.input(s, depth), obs)
			return size, ok && failure() == nil
		}
	}
	return d
}

func (k *stack) rowDecoder() seek.Decoder {
	d := k.decoder(func(s *session, from formats.Checkpoint, obs formats.Observer) (io.ReadCloser, error) {
		table, err := k.table(s)
		if err != nil {
			return nil, err
		}
		return table.Open(from, obs)
	})
	d.Concurrent = true
	return d
}

// rowInput returns what the loader reads.
func (k *stack) rowInput(s *session) formats.Input {
	depth := len(k.layers)
	if k.plan.Rows() {
		depth--
	}
	in := k.input(s, depth)
	if k.plan.Lines() && k.growable() {
		return lineInput{in, s, k.stored}
	}
	return in
}

// table parses the header or footer once for all the decoders of a session.
func (k *stack) table(s *session) (table *render.Text, err error) {
	s.tableMu.Lock()
	defer s.tableMu.Unlock()
	key := tableKey{k, k.stored.epoch.Load()}
	if s.table != nil && s.tableOf == key {
		return s.table, nil
	}
	defer recoverInto(&err)
	failure := s.watch()
	if table, err = k.plan.Open(k.rowInput(s), k.file.warn); err != nil {
		return nil, transientIf(failure, err)
	}
	if failed := transientIf(failure, io.EOF); errors.Is(failed, seek.ErrTransient) {
		return nil, failed // the loader may have taken the failure for a lack of rows
	}
	if k.plan.Footer() {
		k.stored.seal()
	}
	s.table, s.tableOf = table, key
	return table, nil
}

// recoverInto makes a parser's panic cost one file rather than the process.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v", formats.ErrPanic, cause)
	}
}

// rest stops all decoding, and returns the memory that the stack still holds.
func (k *stack) rest() (weight int64) {
	if k == nil {
		return 0
	}
	weight = stackWeight
	for _, l := range k.layers {
		l.stream.Rest()
		weight += l.stream.Weight()
	}
	return weight
}

func (k *stack) discard() {
	if k == nil {
		return
	}
	for _, l := range k.layers {
		l.stream.Discard()
	}
}
