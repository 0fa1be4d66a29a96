package search

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// Progress says how far a search has come, for another goroutine to watch.
type Progress struct {
	Trained atomic.Int64 // the results that this process has added

	mu          sync.Mutex
	round       string
	done, total int
	leader      string // the best so far at the current length of training
}

func (p *Progress) begin(round string, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.round, p.done, p.total = round, 0, total
}

func (p *Progress) advance() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
}

func (p *Progress) lead(spec string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.leader = spec
}

// Round names the trainings that are under way, or were last.
func (p *Progress) Round() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.round
}

// String returns a line about the trainings that are under way.
func (p *Progress) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := fmt.Sprintf("%s: %d of %d", p.round, p.done, p.total)
	if p.leader != "" {
		line += "; leader " + p.leader
	}
	return line
}
