// Package genlog makes a reproducible, synthetic web and application log. It
// compresses about as well as real logs do: roughly 6 to 1 with gzip -6.
package genlog

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math/rand"
	"time"
)

var (
	nouns   = []string{"orders", "users", "carts", "search", "items", "invoices", "sessions", "reviews", "stock", "städte"}
	methods = []string{"GET", "GET", "GET", "GET", "POST", "PUT", "DELETE"}
	codes   = []int{200, 200, 200, 200, 200, 200, 204, 301, 304, 400, 404, 500}
	agents  = []string{
		"Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/126.0 Safari/537.36",
		"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148",
		"curl/8.5.0",
		"okhttp/4.12.0",
	}
)

// Bytes returns what [Write] writes.
func Bytes(size, seed int64) []byte {
	var log bytes.Buffer
	_ = Write(&log, size, seed) // a Buffer never fails
	return log.Bytes()
}

// Write writes whole lines until they make at least size bytes.
func Write(w io.Writer, size, seed int64) error {
	rnd := rand.New(rand.NewSource(seed))
	clients := rand.NewZipf(rnd, 1.2, 4, 60000)
	items := rand.NewZipf(rnd, 1.1, 8, 900000)
	out := bufio.NewWriterSize(w, 1<<20)
	now := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)

	for written := int64(0); written < size; {
		now = now.Add(time.Duration(rnd.Intn(9)) * time.Millisecond)
		stamp := now.Format("2006-01-02T15:04:05.000Z")
		client, noun := int(clients.Uint64()), nouns[rnd.Intn(len(nouns))]
		var n int
		switch kind := rnd.Intn(100); {
		case kind < 70:
			n, _ = fmt.Fprintf(out, "%s\tINFO\t10.%d.%d.%d\t%s /api/v2/%s/%d HTTP/1.1\t%d\t%d\t%s\n",
				stamp, client%7, client/250, client%250, methods[rnd.Intn(len(methods))], noun,
				items.Uint64(), codes[rnd.Intn(len(codes))], rnd.Intn(40000), agents[client%len(agents)])
		case kind < 98:
			n, _ = fmt.Fprintf(out, "%s\tDEBUG\tworker-%d\tcom.example.%s.Repository: query finished in %d ms, rows=%d trace=%012x\n",
				stamp, rnd.Intn(16), noun, rnd.Intn(300), rnd.Intn(50), rnd.Int63n(1<<48))
		default:
			n, _ = fmt.Fprintf(out, "%s\tERROR\tworker-%d\tcom.example.%s.Client: upstream timed out after %d ms, retry %d of 5\n",
				stamp, rnd.Intn(16), noun, 1000+rnd.Intn(4000), 1+rnd.Intn(5))
		}
		written += int64(n)
	}
	return out.Flush()
}
