// Package reviewertest is a local stand-in for a model's endpoint.
package reviewertest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Request is one that the server got.
type Request struct {
	Path, Authorization, Body string
	// Connection is the same for requests that shared one.
	Connection string
}

// Server answers from a script.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []http.HandlerFunc
	requests []Request
}

// New starts a server that lasts as long as the test.
func New(t testing.TB, script ...http.HandlerFunc) *Server {
	s := &Server{script: script}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short body fails the test's own check
		s.mu.Lock()
		s.requests = append(s.requests, Request{r.URL.Path, r.Header.Get("Authorization"), string(body), r.RemoteAddr})
		reply := s.script[0]
		s.script = s.script[min(1, len(s.script)-1):]
		s.mu.Unlock()
		reply(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script sets the next replies. The last one repeats.
func (s *Server) Script(replies ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = replies
}

// Requests returns those so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Settings returns a [reviewer] table that points at the server.
func (s *Server) Settings(provider string) string {
	return fmt.Sprintf("[reviewer]\nprovider = %q\nbase_url = %q\nmodel = \"small\"\n", provider, s.URL+"/v1")
}

// Status replies with a status, a body and pairs of header names and values.
func Status(code int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body) // the client may have given up
	}
}

// Finished is a chat completion that ended for the given reason.
func Finished(content, reason string) http.HandlerFunc {
	quoted, _ := json.Marshal(content) // a string always encodes
	return Status(http.StatusOK, fmt.Sprintf(`{"object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":%s},"finish_reason":%q}]}`, quoted, reason))
}

// Says is a complete chat completion.
func Says(content string) http.HandlerFunc { return Finished(content, "stop") }

// Decides is a chat model's verdict.
func Decides(decision, reason string) http.HandlerFunc {
	return Says(fmt.Sprintf(`{"decision": %q, "reason": %q}`, decision, reason))
}

// Odds is TypeSafe's answer.
func Odds(allow, unsure, block float64) http.HandlerFunc {
	return Status(http.StatusOK, fmt.Sprintf(`{"model":"jev-1.13.0","answers":{"verdict":{"type":"choice","choice":"allow","confidence":0.8,`+
		`"probabilities":{"allow":%v,"unsure":%v,"block":%v}}}}`, allow, unsure, block))
}
