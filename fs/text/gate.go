package text

import "context"

// gate is a mutex that may be held for long, so a wait for it can be given up.
type gate chan struct{}

func newGate() gate { return make(gate, 1) }

func (g gate) lock(ctx context.Context) error {
	select {
	case g <- struct{}{}: // without ctx.Done, which may be costly
		return nil
	default:
	}
	select {
	case g <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g gate) unlock()    { <-g }
func (g gate) held() bool { return len(g) > 0 }
