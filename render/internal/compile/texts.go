package compile

import (
	"bytes"
	"crypto/sha256"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

type digest = [sha256.Size]byte

// smallestShared is the size from which equal files are held once. It is one block of a disk.
const smallestShared = 4096

// texts holds each large file once, however many tenants yield it: in memory, and in
// the cache, where it has an entry of its own. It is safe for concurrent use.
type texts struct {
	// These two go by address, which saves writing and hashing the CRDs that tenants
	// share. A key is a pointer, so its address is not reused while the entry lasts.
	ofCRDs  memo.Map[unsafe.Pointer, []byte]
	digests memo.Map[span, digest]

	held   sync.Map // digest to []byte
	cached sync.Map // the digests that the cache is known to have
}

type span struct {
	start *byte
	size  int
}

func newTexts() *texts {
	const recentBytes = 8 << 20
	t := new(texts)
	t.ofCRDs.Capacity, t.ofCRDs.Size = recentBytes, func(_ unsafe.Pointer, text []byte) int { return len(text) }
	t.digests.Capacity, t.digests.Size = recentBytes, func(s span, _ digest) int { return s.size }
	return t
}

// of returns an object as YAML, which the caller must not change.
func (t *texts) of(o manifest.Object) []byte {
	if !o.IsCRD() {
		return slices.Clip(o.YAML())
	}
	return t.ofCRDs.Get(reflect.ValueOf(o.Data).UnsafePointer(), func() []byte { return slices.Clip(o.YAML()) })
}

func (t *texts) digestOf(text []byte) digest {
	if len(text) < smallestShared {
		return sha256.Sum256(text)
	}
	return t.digests.Get(span{&text[0], len(text)}, func() digest { return sha256.Sum256(text) })
}

// hold returns the one copy of a text that the run keeps.
func (t *texts) hold(text []byte) []byte {
	if len(text) < smallestShared {
		return text
	}
	key := t.digestOf(text)
	held, found := t.held.Load(key)
	if !found {
		held, _ = t.held.LoadOrStore(key, slices.Clip(bytes.Clone(text))) // without the room that it grew in
	}
	return held.([]byte)
}

// store puts a text in the cache, under its digest.
func (t *texts) store(cache Cache, text []byte) {
	key := t.digestOf(text)
	if _, done := t.cached.LoadOrStore(key, true); !done {
		cache.Put(key, text)
	}
}

// recall returns nil if the cache has lost the text.
func (t *texts) recall(cache Cache, key digest) []byte {
	if _, isCached := t.cached.Load(key); isCached {
		if held, found := t.held.Load(key); found {
			return held.([]byte)
		}
	}
	text, found := cache.Get(key)
	if !found || sha256.Sum256(text) != key {
		return nil
	}
	held, _ := t.held.LoadOrStore(key, slices.Clip(text))
	t.cached.Store(key, true)
	return held.([]byte)
}

// keepFiles leaves an outcome with the shared copy of each file, or with none for a run that only checks.
func (w *worker) keepFiles(o *outcome) {
	keep := w.texts.hold
	if w.SkipFiles {
		o.own, keep = nil, func([]byte) []byte { return nil }
	}
	for i := range o.own {
		o.own[i].Data = keep(o.own[i].Data)
	}
	for i := range o.shared {
		o.shared[i].Data = keep(o.shared[i].Data)
	}
}
