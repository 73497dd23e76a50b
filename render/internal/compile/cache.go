package compile

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/check"
	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fieldpath"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/kube"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/plan"
	"github.com/fleetgen/fleetgen/render/internal/secret"
)

// Cache keeps values by a digest of all that they were made from. It may forget
// any at any time, but must return exactly what was put, and by this same build
// of fleetgen. It is used from several goroutines.
type Cache interface {
	Get(key [sha256.Size]byte) ([]byte, bool)
	Put(key [sha256.Size]byte, value []byte)
}

type cacheEntry struct {
	key  [sha256.Size]byte
	data []byte
	// texts are the large files, which data names by their digests.
	texts [][]byte
}

// cacheKey covers the limits, as a tenant may pass only because they were raised.
func (c *compiler) cacheKey(t *fleet.Tenant) (key [sha256.Size]byte, cacheable bool) {
	digest, complete := t.Digest()
	if !complete || c.Cache == nil {
		return key, false
	}
	input := fmt.Appendf(digest[:], "%d", c.limits)
	for _, file := range c.neighbours[t.Name] {
		input = fmt.Appendf(input, " %q %x", file.ID.Namespace, c.texts.digestOf(file.Data))
	}
	return sha256.Sum256(input), true
}

func (c *compiler) store(o *outcome) {
	if o.unstored != nil {
		for _, text := range o.unstored.texts {
			c.texts.store(c.Cache, text)
		}
		c.Cache.Put(o.unstored.key, o.unstored.data)
		o.unstored = nil
	}
}

// remember prepares an outcome for store, if it may be cached.
func (w *worker) remember(key [sha256.Size]byte, o *outcome, known *secret.Values) {
	// A failure's hints look at other releases, which the key does not cover.
	// Unstable output would differ if made again.
	if o.path == "" || slices.ContainsFunc(o.findings, func(d diag.Diagnostic) bool { return d.Code == diag.UnstableOutput }) {
		return
	}
	if o.secret && slices.ContainsFunc(o.shared, func(file sharedFile) bool { return file.ID.Kind == "Secret" }) {
		return // even its digest would let a reader test guesses
	}
	c, entry := &codec{}, &cacheEntry{key: key}
	c.outcome(o, func(data *[]byte) {
		isLarge := len(*data) >= smallestShared
		if c.flag(&isLarge); !isLarge {
			c.bytes(data)
			return
		}
		c.digest(new(w.texts.digestOf(*data)))
		entry.texts = append(entry.texts, *data)
	})
	// A secret can also be part of a name or a host.
	if !o.secret || known.Hide(string(c.data)) == string(c.data) {
		entry.data, o.unstored = c.data, entry
	}
}

// recall returns nil where the cache cannot spare the work.
func (w *worker) recall(key [sha256.Size]byte) *outcome {
	data, found := w.Cache.Get(key)
	if !found {
		return nil
	}
	c, o := &codec{data: data, reading: true}, &outcome{}
	readFile := func(data *[]byte) {
		var isLarge bool
		var name digest
		if c.flag(&isLarge); !isLarge {
			c.bytes(data)
			return
		}
		c.digest(&name)
		*data = w.texts.recall(w.Cache, name)
		c.failed = c.failed || *data == nil
	}
	if w.SkipFiles {
		readFile = nil
	}
	if c.outcome(o, readFile); c.failed || o.secret && !w.SkipFiles {
		return nil
	}
	return o
}

// outcome lays an outcome out. Its files come last, so that a run that only
// checks need not read them, and are left out where they hold a secret. content lays
// out the bytes of one, and is nil to leave the files out.
func (c *codec) outcome(o *outcome, content func(*[]byte)) {
	c.text(&o.path, &o.helmRelease)
	c.pos(&o.pathPos)
	c.flag(&o.secret)
	each(c, &o.claims, c.claim)
	each(c, &o.sync, c.syncClaim)
	each(c, &o.imageRules, func(rule *manifest.Image) {
		c.text(&rule.Name, &rule.Ref)
		c.pos(&rule.Pos)
	})
	each(c, &o.policies, func(use *plan.PolicyUse) {
		c.text(&use.Name, &use.Kind)
		c.pos(&use.Pos)
		c.flag(&use.Matched)
		c.flag(&use.Forbids)
	})
	each(c, &o.quotaUses, func(use *kube.QuotaUse) {
		c.text(&use.Namespace, &use.Quota, &use.Resource, &use.Used, &use.Hard)
		c.pos(&use.Pos)
	})
	each(c, &o.external, func(e *External) { c.text(&e.Kind, &e.Name) })
	each(c, (*[]diag.Diagnostic)(&o.findings), c.finding)
	each(c, &o.shared, func(file *sharedFile) {
		c.file(&file.File)
		c.digest(&file.digest)
		each(c, &file.claims, c.claim)
	})
	if o.secret || content == nil {
		return
	}
	each(c, &o.own, func(file *File) {
		c.file(file)
		content(&file.Data)
	})
	for i := range o.shared {
		content(&o.shared[i].Data)
	}
}

func (c *codec) digest(d *digest) {
	data := d[:]
	c.bytes(&data)
	copy(d[:], data)
}

func (c *codec) file(file *File) {
	c.text(&file.Path, &file.ID.Group, &file.ID.Kind, &file.ID.Namespace, &file.ID.Name)
	c.pos(&file.Origin)
}

func (c *codec) claim(claim *check.Claim) {
	c.text(&claim.What, &claim.Kind, &claim.Name)
	c.path(&claim.Field)
	c.pos(&claim.Pos)
}

func (c *codec) finding(d *diag.Diagnostic) {
	c.text((*string)(&d.Severity), (*string)(&d.Code), &d.Message, &d.Hint, &d.Kind, &d.Name)
	c.text((*string)(&d.Reason), &d.Subject, &d.GeneralSubject, &d.Value, &d.Policy)
	c.path(&d.Field)
	c.pos(&d.Pos)
	c.flag(&d.AnyPlace)
	c.flag(&d.OwnLevel)
	c.flag(&d.HideLine)
	each(c, &d.Notes, func(note *diag.Note) {
		c.text(&note.Text)
		c.pos(&note.Pos)
	})
}

func (c *codec) path(path *fieldpath.Path) {
	text := path.String()
	if c.text(&text); c.reading {
		*path = fieldpath.Parse(text)
	}
}

func (c *codec) pos(pos *diag.Pos) {
	c.text(&pos.File)
	c.number(&pos.Line)
	c.number(&pos.Column)
}
