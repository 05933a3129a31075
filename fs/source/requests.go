package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"time"
)

// failure is the error of a request. It keeps only the words of its cause: a
// lost connection must not pass for io.EOF, nor a missing file of credentials
// for fs.ErrNotExist.
type failure struct {
	text      string
	kind      error // what errors.Is may see, if anything
	transient bool
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.kind }

func permanentf(format string, args ...any) *failure {
	return &failure{text: fmt.Sprintf(format, args...)}
}

func transientf(format string, args ...any) *failure {
	return &failure{text: fmt.Sprintf(format, args...), transient: true}
}

var errReplaced = &failure{text: ErrChanged.Error(), kind: ErrChanged}

func isTransient(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.transient
}

// networkCause words an error of a connection for a user.
func networkCause(err error) string {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err.Error()
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return "the connection was cut"
	}
	return err.Error()
}

// patience says how long to wait for a server.
type patience struct {
	connect time.Duration
	silence time.Duration   // on an open connection
	pauses  []time.Duration // before each further attempt
	retries time.Duration   // no attempt starts later than this after the first
}

var defaultPatience = patience{
	connect: 5 * time.Second,
	silence: 15 * time.Second,
	pauses:  []time.Duration{50 * time.Millisecond, 250 * time.Millisecond, time.Second, 2 * time.Second},
	retries: 20 * time.Second,
}

// maxRequests bounds the requests in flight, and with them the connections.
const maxRequests = 32

// requests runs, repeats and counts the requests of one tree.
type requests struct {
	patience
	log   *slog.Logger
	slots chan struct{}

	sent, bytes atomic.Int64
}

func newRequests(p patience, log *slog.Logger) *requests {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	return &requests{patience: p, log: log, slots: make(chan struct{}, maxRequests)}
}

func (r *requests) traffic() Traffic { return Traffic{Requests: r.sent.Load(), Bytes: r.bytes.Load()} }

// do repeats a request while its failure is transient and patience lasts.
func (r *requests) do(ctx context.Context, location string, request func(context.Context) error) error {
	start := time.Now()
	for attempt := 0; ; attempt++ {
		err := r.once(ctx, request)
		if !isTransient(err) || attempt == len(r.pauses) || time.Since(start) > r.retries {
			return err
		}
		if attempt == 0 {
			r.log.Info("trying again", "path", location, "cause", err)
		}
		select {
		case <-time.After(r.pauses[attempt]):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// opening is for the first request, which a user waits for, and whose failure
// is more likely a mistake than an outage.
func (r *requests) opening(ctx context.Context, request func(context.Context) error) error {
	start := time.Now()
	err := r.once(ctx, request)
	if isTransient(err) && time.Since(start) < r.connect {
		err = r.once(ctx, request)
	}
	return err
}

func (r *requests) once(ctx context.Context, request func(context.Context) error) error {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := request(ctx)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// dial returns a connection that fails when the server falls silent.
func (r *requests) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: r.connect}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, r.silence}, nil
}

type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	c.extend()
	return c.Conn.Read(p)
}

// Write extends a read too: net/http starts it long before there is a request.
func (c watchedConn) Write(p []byte) (int, error) {
	c.extend()
	return c.Conn.Write(p)
}

func (c watchedConn) extend() {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // fails only once it is closed
}
