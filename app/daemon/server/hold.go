package server

import (
	"context"

	"gatekeeper/app/gate"
	"gatekeeper/core/hold"
	"gatekeeper/core/wire"
)

// answerHold serves a held call's wrapper. Nothing that it sends grants anything: a plan comes from a verdict, and an answer from a form.
func (s *Server) answerHold(ctx context.Context, p *peer, body []byte) {
	ctx, cancel := p.untilGone(ctx)
	defer cancel()
	var reply gate.HoldReply
	request, err := hold.Decode(body)
	if err == nil {
		reply, err = s.Gate.ServeHold(ctx, p.pid, request)
	}
	// A wrapper that hears nothing refuses.
	if err != nil {
		_ = wire.Write(p, wire.Deny, []byte(err.Error()))
		return
	}
	_, _ = p.Write(wire.Append(nil, wire.Hold, hold.Encode(reply.Message)))
	if reply.Rules != nil {
		sendFile(p.conn, reply.Rules)
	}
}
