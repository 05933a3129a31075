package fs

import (
	"container/list"
	"sync"

	gofs "github.com/hanwen/go-fuse/v2/fs"
)

const (
	// maxNodes is how many nodes are kept. The kernel forgets nodes only when
	// it is short of memory itself, so it has to be asked.
	maxNodes = 20_000

	pruneBatch = 1000
)

// nodeList holds the nodes that the kernel knows, least recently looked up first.
type nodeList struct {
	root *gofs.Inode

	mu      sync.Mutex
	nodes   list.List // of *node
	pruning bool
	added   int // since the last pruning
}

func (l *nodeList) len() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.nodes.Len()
}

func (l *nodeList) touch(n *node) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n.place != nil {
		l.nodes.MoveToBack(n.place)
		return
	}
	n.place = l.nodes.PushBack(n)
	if l.added++; l.nodes.Len() <= maxNodes || l.added < pruneBatch/2 || l.pruning {
		return
	}
	// Those that are in use stay, and get another turn later.
	oldest := make([]*gofs.Inode, pruneBatch)
	for i := range oldest {
		oldest[i] = &l.nodes.Front().Value.(*node).Inode
		l.nodes.MoveToBack(l.nodes.Front())
	}
	l.pruning, l.added = true, 0
	go l.prune(oldest) // the kernel holds a directory's lock during a lookup
}

func (l *nodeList) remove(n *node) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if n.place != nil {
		l.nodes.Remove(n.place)
		n.place = nil
	}
}

func (l *nodeList) prune(oldest []*gofs.Inode) {
	if l.root.NotifyPrune(oldest) != 0 {
		// Before Linux 6.18 a name can only be invalidated. That would detach a
		// working directory, so directories stay.
		for _, n := range oldest {
			if name, parent := n.Parent(); parent != nil && !n.IsDir() {
				_ = parent.NotifyEntry(name) // fails if it is forgotten already
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pruning = false
}
