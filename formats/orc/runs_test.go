package orc

import (
	"encoding/hex"
	"slices"
	"testing"

	"allfs/formats/formatstest"
)

// The cases are the examples of the ORC specification.
func TestRuns(t *testing.T) {
	patched := []int64{2030, 2000, 2020, 1000000}
	for n := int64(2040); n <= 2190; n += 10 {
		patched = append(patched, n)
	}
	for _, c := range []struct {
		coding coding
		stored string
		want   []int64
	}{
		{byteRuns, "6100", make([]int64, 100)},
		{byteRuns, "fe4445", []int64{0x44, 0x45}},
		{bitRuns, "ff80", []int64{1, 0, 0, 0, 0, 0, 0, 0}},
		{intRunsV1, "610007", slices.Repeat([]int64{7}, 100)},
		{intRunsV1, "fb020306070b", []int64{2, 3, 6, 7, 11}},
		{intRunsV2, "0a2710", slices.Repeat([]int64{10000}, 5)},
		{intRunsV2, "5e035ca1ab1edeadbeef", []int64{23713, 43806, 57005, 48879}},
		{intRunsV2, "8e132b2107d01e00147028323c46505a646e78828c96a0aab4befce8", patched},
		{intRunsV2, "c609020222424246", []int64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}},
	} {
		stored, _ := hex.DecodeString(c.stored)
		r := runReader{coding: c.coding, stream: stream{source: &source{table: &table{in: formatstest.Input(stored)}}}}
		r.reset(0, int64(len(stored)))
		got := make([]int64, len(c.want))
		for i := range got {
			got[i] = r.int()
		}
		if !slices.Equal(got, c.want) || r.err != nil || !r.drained() {
			t.Errorf("%s: got %v and error %v, want %v and nothing more", c.stored, got, r.err, c.want)
		}
	}
}
