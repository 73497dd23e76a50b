package kube

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/fleetgen/fleetgen/render/internal/manifest"
	"github.com/fleetgen/fleetgen/render/internal/memo"
)

type digest = [sha256.Size]byte

// question is all that a verdict depends on.
type question struct {
	minor   int
	crd     digest
	objects [2]digest
	// ofMade asks about what controllers make from the object.
	ofMade bool
}

// Cache remembers the server's verdicts and compiled CRDs for the tenants of one
// run. It is safe for concurrent use.
type Cache struct {
	verdicts    memo.Map[question, []problem]
	customKinds memo.Map[customKindID, compiledKind]
	grants      memo.Map[grant, []rbacv1.PolicyRule]
	// crdDigests are found by the address of a CRD's spec, because a CRD is large and
	// tenants share its data. The key is a pointer, so the address is not reused
	// while the entry lasts.
	crdDigests memo.Map[unsafe.Pointer, digest]
	crdSizes   memo.Map[unsafe.Pointer, int]
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	c := new(Cache)
	c.verdicts.Capacity, c.customKinds.Capacity, c.crdDigests.Capacity = 4096, 256, 64
	c.crdSizes.Capacity, c.grants.Capacity = c.crdDigests.Capacity, 256
	return c
}

// verdict asks the server about objects, unless it was asked the same before.
func (s Server) verdict(e endpoint, ask func(request) []problem, objects ...manifest.Object) []problem {
	return s.answer(question{}, e, ask, objects...)
}

// answer completes a question with the server's version, the CRD and the objects.
func (s Server) answer(q question, e endpoint, ask func(request) []problem, objects ...manifest.Object) []problem {
	cache := s.Cache
	if cache == nil {
		cache = NewCache()
	}
	q.minor = s.Version.Minor
	if e.crd != nil {
		q.crd = cache.crdDigest(*e.crd)
	}
	for i, o := range objects {
		q.objects[i] = cache.objectDigest(o)
	}
	return cache.verdicts.Get(q, func() (problems []problem) {
		if e.group == "admissionregistration.k8s.io" {
			fixMatchConditionCompiler()
		}
		emulate(q.minor, func() {
			// The real server also survives a panic in its validation, and refuses the object.
			defer func() {
				if recover() != nil {
					problems = []problem{invalid(nil, "the API server's validation breaks down on this object").withHint("look for a missing or empty field")}
				}
			}()
			problems = ask(request{e, q.minor, cache})
		})
		return problems
	})
}

// objectDigest leaves out a valid namespace, which is often the only difference
// between two tenants' objects. Only an Event's rules compare it with anything.
func (c *Cache) objectDigest(o manifest.Object) digest {
	data := o.Data
	if namespace := o.Namespace(); o.Kind() != "Event" && namespace != "" && len(content.IsDNS1123Label(namespace)) == 0 {
		data = manifest.Delete(data, "metadata", "namespace")
	}
	if o.IsCRD() && manifest.Fields(data, "spec") != nil {
		data = manifest.Set(data, c.crdDigest(crd{o}), "spec")
	}
	return digestOf(data)
}

func (c *Cache) crdDigest(definition crd) digest {
	spec := manifest.Fields(definition.Data, "spec")
	return c.crdDigests.Get(reflect.ValueOf(spec).UnsafePointer(), func() digest { return digestOf(spec) })
}

// SpecSize returns what measure gives for a CRD's spec, and measures a spec that tenants share only once.
func (c *Cache) SpecSize(spec manifest.Map, measure func(any) int) int {
	return c.crdSizes.Get(reflect.ValueOf(spec).UnsafePointer(), func() int { return measure(spec) })
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

func digestOf(value any) digest {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendValue((*buffer)[:0], value)
	return sha256.Sum256(*buffer)
}

// appendValue writes a tag and a length before each part, so that no two values
// give the same bytes.
func appendValue(out []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return appendText(out, 's', value)
	case int64:
		return binary.AppendVarint(append(out, 'i'), value)
	case []any:
		out = binary.AppendUvarint(append(out, '['), uint64(len(value)))
		for _, item := range value {
			out = appendValue(out, item)
		}
		return out
	case manifest.Map:
		out = binary.AppendUvarint(append(out, '{'), uint64(len(value)))
		keys := make([]string, 0, 16)
		for key := range value {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		for _, key := range keys {
			out = appendValue(appendText(out, 's', key), value[key])
		}
		return out
	}
	return appendText(out, '?', fmt.Sprintf("%T %v", value, value))
}

func appendText(out []byte, tag byte, text string) []byte {
	return append(binary.AppendUvarint(append(out, tag), uint64(len(text))), text...)
}
