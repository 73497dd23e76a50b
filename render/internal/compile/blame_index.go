package compile

import (
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// A tenant can have thousands of findings, so none searches all objects or all values.

// objectIndex finds a rendering's objects for targets.
type objectIndex struct {
	// byName has the first object of a kind and name, as a target with no field.
	byName   map[[2]string]target
	byOrigin map[kindAndOrigin][]manifest.Object
}

type kindAndOrigin struct {
	kind   string
	origin diag.Pos
}

// index must not be called before the objects are final.
func (r *rendering) index() *objectIndex {
	if r.indexed == nil {
		r.indexed = &objectIndex{map[[2]string]target{}, map[kindAndOrigin][]manifest.Object{}}
		for _, o := range r.objects {
			name, key := [2]string{o.Kind(), o.Name()}, kindAndOrigin{o.Kind(), o.OriginOf(nil)}
			if _, found := r.indexed.byName[name]; !found {
				r.indexed.byName[name] = target{kind: key.kind, origin: key.origin, nth: len(r.indexed.byOrigin[key])}
			}
			r.indexed.byOrigin[key] = append(r.indexed.byOrigin[key], o)
		}
	}
	return r.indexed
}

// writtenIndex lists a tenant's written values, each under the rarest of its words.
type writtenIndex struct {
	all    []fleet.Written
	byWord map[string][]int
}

func indexWritten(all []fleet.Written) writtenIndex {
	counts := map[string]int{}
	for _, w := range all {
		for _, word := range wordsOf(w.Text) {
			counts[word]++
		}
	}
	type text struct {
		text  string
		isKey bool
	}
	x, repeats := writtenIndex{all, map[string][]int{}}, map[text]int{}
	for i, w := range all {
		// Equal texts are equally likely, so the later ones never become suspects.
		if repeats[text{w.Text, w.IsKey}]++; repeats[text{w.Text, w.IsKey}] > mostSuspects {
			continue
		}
		rarest := ""
		if words := wordsOf(w.Text); len(words) > 0 {
			rarest = slices.MinFunc(words, func(a, b string) int { return counts[a] - counts[b] })
		}
		x.byWord[rarest] = append(x.byWord[rarest], i)
	}
	return x
}

// mayShowIn returns, in their order, at least all the values that are a part of some texts.
func (x writtenIndex) mayShowIn(texts ...string) []*fleet.Written {
	words := map[string]bool{"": true}
	for _, word := range wordsOf(strings.Join(texts, " ")) {
		number := word[:len(word)-len(strings.TrimLeft(word, "0123456789"))] // the 512 of 512Mi
		words[word], words[number] = true, true
	}
	var places []int
	for word := range words {
		places = append(places, x.byWord[word]...)
	}
	slices.Sort(places)
	found := make([]*fleet.Written, len(places))
	for i, place := range places {
		found[i] = &x.all[place]
	}
	return found
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') })
}
