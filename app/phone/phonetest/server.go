// Package phonetest is a local stand-in for Telegram's Bot API.
package phonetest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// Token is the only one that the server knows. It has no issuer's pattern, so masking would not hide a leak of it.
const Token = "42:made-up-for-tests"

// Call is one request to the server.
type Call struct {
	Method    string `json:"-"`
	ChatID    int64  `json:"chat_id"`
	MessageID int    `json:"message_id"`
	Text      string
	ParseMode string `json:"parse_mode"`
	Entities  []struct{ Offset, Length int }
	Markup    struct {
		Rows [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	} `json:"reply_markup"`
	Preview struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Offset, Timeout int
}

// Approve is the data of a message's first button.
func (c Call) Approve() string { return c.Markup.Rows[0][0].Data }

// Deny is the data of a message's second button.
func (c Call) Deny() string { return c.Markup.Rows[0][1].Data }

// Server is the Bot API of one bot.
type Server struct {
	URL string
	t   testing.TB

	mu    sync.Mutex
	calls []Call
	// taken counts, by method, the calls that Next has returned.
	taken map[string]int
	// updates are numbered from 1, and those before acknowledged are gone.
	updates      []string
	acknowledged int
	faults       map[string][]http.HandlerFunc
}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	s := &Server{t: t, taken: map[string]int{}, faults: map[string][]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Refusal is an error in Telegram's format. Like some proxies, it repeats the address.
func Refusal(code int, description string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(code)
		_, _ = fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":%q,"parameters":{"retry_after":1}}`, code, description+" at "+r.URL.Path)
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var call Call
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/")
	reply := Refusal(http.StatusUnauthorized, "Unauthorized")
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil || !call.isValid() {
		reply = Refusal(http.StatusBadRequest, "Bad Request")
	} else if call.Method = method; known {
		reply = s.accept(call)
	}
	reply(w, r)
}

func (c Call) isValid() bool {
	length := len(utf16.Encode([]rune(c.Text)))
	return length <= 4096 && (len(c.Markup.Rows) == 0 || max(len(c.Approve()), len(c.Deny())) <= 64) &&
		!slices.ContainsFunc(c.Entities, func(e struct{ Offset, Length int }) bool { return e.Offset+e.Length > length })
}

func (s *Server) accept(call Call) http.HandlerFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	if faults := s.faults[call.Method]; len(faults) > 0 {
		s.faults[call.Method] = faults[1:]
		return faults[0]
	}
	result := "true"
	switch call.Method {
	case "getMe":
		result = `{"id":42,"is_bot":true,"username":"sample_bot"}`
	case "sendMessage", "editMessageText":
		if call.MessageID == 0 {
			call.MessageID = len(s.calls) + 1
		}
		result = fmt.Sprintf(`{"message_id":%d,"chat":{"id":%d,"type":"private"}}`, call.MessageID, call.ChatID)
	case "getUpdates":
		s.acknowledged = max(s.acknowledged, call.Offset-1)
	}
	s.calls = append(s.calls, call)
	return func(w http.ResponseWriter, r *http.Request) {
		if call.Method == "getUpdates" {
			result = s.awaitUpdates(r, call.Timeout)
		}
		_, _ = fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
	}
}

func (s *Server) awaitUpdates(r *http.Request, seconds int) string {
	for end := time.Now().Add(time.Duration(seconds) * time.Second); ; time.Sleep(2 * time.Millisecond) {
		s.mu.Lock()
		pending := strings.Join(s.updates[s.acknowledged:], ",")
		s.mu.Unlock()
		if pending != "" || r.Context().Err() != nil || time.Now().After(end) {
			return "[" + pending + "]"
		}
	}
}

// Fail answers the next calls of a method with these replies.
func (s *Server) Fail(method string, replies ...http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = replies
}

func (s *Server) queue(update string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.updates = append(s.updates, fmt.Sprintf(`{"update_id":%d,%s}`, len(s.updates)+1, update))
}

// Press has a user press a button in a chat.
func (s *Server) Press(user, chat int64, data string) {
	s.queue(fmt.Sprintf(`"callback_query":{"id":"9","from":{"id":%d},"chat_instance":"1","message":{"message_id":1,"date":1,"chat":{"id":%d,"type":"private"}},"data":%q}`, user, chat, data))
}

// Write has a user write to the bot, in a chat that is "private" or a "group".
func (s *Server) Write(user int64, chatType, text string) {
	s.queue(fmt.Sprintf(`"message":{"message_id":1,"from":{"id":%d},"chat":{"id":%[1]d,"type":%q},"text":%q}`, user, chatType, text))
}

// Calls returns the calls of a method that have succeeded.
func (s *Server) Calls(method string) []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return c.Method != method })
}

// Next waits for the first call of a method that it has not returned yet.
func (s *Server) Next(method string) Call {
	s.t.Helper()
	for end := time.Now().Add(time.Minute); len(s.Calls(method)) <= s.taken[method]; time.Sleep(2 * time.Millisecond) {
		if time.Now().After(end) {
			s.t.Fatal("gave up waiting for " + method)
		}
	}
	s.taken[method]++
	return s.Calls(method)[s.taken[method]-1]
}
