package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/explain"
	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/rollout"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// fleetNames offers the names in the fleet at or above dir. A fleet that is
// missing, broken or slow has none.
type fleetNames struct {
	ctx context.Context
	dir string
}

func (n fleetNames) load() *fleet.Fleet {
	if w, err := workspace.Find(n.dir); err == nil {
		if f, err := w.Load(n.ctx); err == nil {
			return f
		}
	}
	return &fleet.Fleet{}
}

func (n fleetNames) tenants() offer {
	var names []string
	for _, t := range n.load().Tenants {
		names = append(names, t.Name)
	}
	return wordsOffer(names)
}

func (n fleetNames) waves() offer {
	var names []string
	for _, wave := range n.load().Waves {
		names = append(names, wave.Name)
	}
	return wordsOffer(names)
}

func (n fleetNames) releases() offer {
	var names []string
	for _, release := range n.load().Releases() {
		names = append(names, release.Name)
	}
	return wordsOffer(names)
}

// conditions offers each KEY= of --select, and then its values.
func (n fleetNames) conditions(typed string) offer {
	found := offer{kind: offerStems}
	if strings.Contains(typed, "=") {
		found.kind = offerWords
	}
	add := func(key, value string) {
		switch {
		case value == "":
		case found.kind == offerStems:
			found.words = append(found.words, key+"=")
		default:
			found.words = append(found.words, key+"="+value)
		}
	}
	f := n.load()
	for _, t := range f.Tenants {
		for _, key := range compile.FieldKeys() {
			for _, value := range compile.Field(t, key) {
				add(key, value)
			}
		}
		for key, value := range t.Tags {
			add(key, value)
		}
	}
	if found.kind == offerStems && typed != "" { // an operator follows
		found.words = append(found.words, n.settingKeys(f, typed)...)
	}
	// A tab in a tag would pass the rest off as a description.
	found.words = slices.DeleteFunc(found.words, func(word string) bool { return !plainWord.MatchString(word) })
	slices.Sort(found.words)
	found.words = slices.Compact(found.words)
	return found
}

// settingKeys lists config.PATH, and values.CHART.PATH once the typed text leads there.
func (n fleetNames) settingKeys(f *fleet.Fleet, typed string) []string {
	keys := slices.DeleteFunc(explain.Paths(n.ctx, f, false), func(path string) bool { return !compile.IsSettingPath(path) })
	return append(keys, explain.ValuePaths(n.ctx, f, typed)...)
}

// columns offers the column after the last comma.
func (n fleetNames) columns(typed string) offer {
	f, start := n.load(), strings.LastIndex(typed, ",")+1
	columns := append(rollout.Columns(f), n.settingKeys(f, typed[start:])...)
	for i, column := range columns {
		columns[i] = typed[:start] + column
	}
	return offer{offerStems, columns}
}

// layerPaths offers what a layer can set, each with a suffix such as "=".
func (n fleetNames) layerPaths(suffix string) offer {
	paths := explain.Paths(n.ctx, n.load(), false)
	if suffix == "" {
		return wordsOffer(paths)
	}
	for i := range paths {
		paths[i] += suffix
	}
	return offer{offerStems, paths}
}

// settings offers the short paths only once something is typed, so as not to list each twice.
func (n fleetNames) settings(typed string) offer {
	f := n.load()
	return wordsOffer(append(explain.Paths(n.ctx, f, typed != ""), explain.ValuePaths(n.ctx, f, typed)...))
}
