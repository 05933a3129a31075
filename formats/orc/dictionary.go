package orc

import (
	"sync"
	"weak"

	"allfs/formats"
)

// dictionary holds the distinct strings of one column in one stripe. Rows refer
// to them in any order, so unlike a stream it must be in memory whole.
type dictionary struct {
	stripe int
	bounds []uint32 // entry i is bytes[bounds[i]:bounds[i+1]]
	bytes  []byte
}

func (d *dictionary) size() int64 { return int64(4*len(d.bounds) + len(d.bytes)) }

// dictionaryCache lets the scans of one stripe share its dictionaries, without
// keeping any from the garbage collector.
type dictionaryCache struct {
	mu     sync.Mutex
	latest map[int]weak.Pointer[dictionary] // by column
}

// get returns a dictionary that is still in memory, or else what load returns.
func (dc *dictionaryCache) get(column, stripe int, load func() *dictionary) *dictionary {
	dc.mu.Lock()
	defer dc.mu.Unlock()
	d := dc.latest[column].Value()
	if d != nil && d.stripe == stripe {
		return d
	}
	if d = load(); d != nil {
		if dc.latest == nil {
			dc.latest = map[int]weak.Pointer[dictionary]{}
		}
		dc.latest[column] = weak.Make(d)
	}
	return d
}

// nextEntry returns the next value of a column that has a dictionary.
func (c *column) nextEntry() []byte {
	i := c.data.int()
	if i < 0 || i >= c.dictionarySize {
		c.data.corrupt("refers to entry %d of a dictionary of %d", i, c.dictionarySize)
		return nil
	}
	if c.dictionary == nil {
		if c.dictionary = c.scan.dictionaries.get(c.id, c.scan.stripe, c.loadDictionary); c.dictionary == nil {
			return nil
		}
		c.scan.dictionaryRoom -= c.dictionary.size()
	}
	d := c.dictionary
	return d.bytes[d.bounds[i]:d.bounds[i+1]]
}

var errDictionaries = formats.Limitf("the dictionaries of a stripe take more than %d MiB; pick fewer columns", formats.MaxBlock>>20)

// loadDictionary returns nil if it fails.
func (c *column) loadDictionary() *dictionary {
	lengths, content := c.streams[streamLength], c.streams[streamDictionary]
	room := c.scan.dictionaryRoom - 4*(c.dictionarySize+1)
	if room < 0 {
		c.scan.fail(errDictionaries)
		return nil
	}
	// The stored size keeps a false count from costing memory.
	d := &dictionary{stripe: c.scan.stripe, bounds: make([]uint32, 1, 1+min(c.dictionarySize, content.size))}
	var total int64
	for i := int64(0); i < c.dictionarySize && c.scan.err == nil; i++ {
		n := lengths.int()
		if n < 0 {
			lengths.corrupt("has a negative length")
		} else if n > room-total {
			c.scan.fail(errDictionaries)
		}
		total += n
		d.bounds = append(d.bounds, uint32(total))
	}
	if c.scan.err == nil {
		const likelyRatio = 32
		d.bytes = content.appendTo(make([]byte, 0, min(total, likelyRatio*min(content.size, total))), int(total))
	}
	if c.scan.err != nil {
		return nil
	}
	return d
}
