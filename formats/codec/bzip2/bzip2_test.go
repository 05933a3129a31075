package bzip2

import (
	ft "allfs/formats/formatstest"
	"testing"
)

func TestFixtures(t *testing.T) {
	for _, f := range ft.Fixtures(t, "stream") {
		s := f.Stored(t)
		if Codec.Probe(s) {
			f.Check(t, ft.Conform(t, s, Codec.Open))
			b, err := Append(nil, s, 1<<30)
			if err != nil {
				t.Error(err)
			}
			f.Check(t, b)
		}
	}
}
