// Package output writes a compiled fleet to a folder, a git branch or a stream.
//
// A fleet owns the files that its index lists, and touches no other. A Previous
// is an earlier output: its index, and a store that reads files on demand.
// Compare compares a result with it and returns a Plan, with the findings that
// only a comparison can make. It has no side effect, so diff uses it as it is,
// and a push that lost a race repeats only it. Folder.Write and
// Branch.Publish carry a plan out.
package output

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
)

// Previous is an earlier output of one fleet. It is safe for concurrent use.
type Previous struct {
	// Exists is false for a folder or a branch that does not exist yet.
	Exists bool
	// Commit is the output's own commit, and Source the one that it was
	// rendered from. A folder has neither.
	Commit, Source string
	// Offline says why a branch is as it was last fetched, not as its remote has it.
	Offline error

	index    *index
	store    store
	settings compile.Settings
	// heldWithErrors are tenants that a source cannot render, but that count as published.
	heldWithErrors []string
}

// store is the files of an output, whoever owns them.
type store interface {
	// check says what is at a path where data is wanted.
	check(path string, data []byte) (pathState, error)
	// read returns the content of plain files, and nil for anything else.
	read(paths []string) ([][]byte, error)
	// indexes returns the paths in the index folder.
	indexes() ([]string, error)
}

type pathState struct {
	state state
	// obstacle is, for blocked, the path that is in the way.
	obstacle string
}

type state int

const (
	absent state = iota
	same
	differs // another content, or a link
	blocked // a folder at the path, or something else where a folder must be
)

// Tenants returns the output's tenants, by name.
func (p *Previous) Tenants() []IndexedTenant { return p.index.sortedTenants() }

// Tenant looks up one tenant.
func (p *Previous) Tenant(name string) (IndexedTenant, bool) {
	tenant, ok := p.index.tenants[name]
	return tenant, ok
}

// Entries returns the fleet's files, by path. Callers must not change them.
func (p *Previous) Entries() []Entry { return p.index.entries }

// Read returns the content of files, and nil for one that is missing.
func (p *Previous) Read(paths ...string) ([][]byte, error) { return p.store.read(paths) }

// readIndex loads one index from a store, or returns nil where there is none.
func readIndex(s store, path, where string) (*index, error) {
	contents, err := s.read([]string{path})
	if err != nil || contents[0] == nil {
		return nil, err
	}
	return parseIndex(contents[0], where)
}

// Fleets returns the sorted names of all fleets that have an index in the output.
func (p *Previous) Fleets() (names []string, err error) {
	files, err := p.store.indexes()
	for _, file := range files {
		if name := strings.TrimSuffix(strings.TrimSuffix(file, indexSuffix), pendingSuffix); name != file {
			names = append(names, strings.TrimPrefix(name, indexFolder+"/"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// otherIndexes reads the indexes of the other fleets in the output, pending ones
// included. Each header has the name under which the index is stored.
func (p *Previous) otherIndexes(fleet string) (others []*index, err error) {
	files, err := p.store.indexes()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimSuffix(file, indexSuffix), pendingSuffix)
		if name == file || file == indexPath(fleet) || file == pendingPath(fleet) {
			continue
		}
		other, err := readIndex(p.store, file, file)
		if err != nil {
			return nil, err
		}
		if other != nil {
			other.header.Fleet = strings.TrimPrefix(name, indexFolder+"/")
			others = append(others, other)
		}
	}
	return others, nil
}

// FromResult returns the output that a result would make from nothing.
func FromResult(result *compile.Result) *Previous {
	files := make(memoryStore, len(result.Files))
	for _, file := range result.Files {
		files[file.Path] = file.Data
	}
	previous := &Previous{Exists: true, index: indexOf(result), store: files, settings: result.Settings}
	for _, t := range result.Tenants {
		if t.Hold != "" && t.Failed {
			previous.heldWithErrors = append(previous.heldWithErrors, t.Name)
		}
	}
	return previous
}

func indexOf(result *compile.Result) *index {
	x := &index{
		header:  header{Format: indexFormat, Fleet: result.Fleet},
		tenants: indexedTenants(result),
		entries: make([]Entry, len(result.Files)),
	}
	for i, file := range result.Files {
		x.entries[i] = Entry{Path: file.Path, Tenants: file.Tenants, ID: file.ID}
	}
	slices.SortFunc(x.entries, byPath)
	return x
}

func indexedTenants(result *compile.Result) map[string]IndexedTenant {
	tenants := make(map[string]IndexedTenant, len(result.Tenants))
	for _, t := range result.Tenants {
		if !t.Retired && !t.Failed {
			tenants[t.Name] = IndexedTenant{
				Name: t.Name, Cluster: t.Cluster, Namespace: t.Namespace, Path: t.Path, Wave: t.Wave, Release: t.Release, File: t.File,
				Deployer: t.Deployer, HelmRelease: t.HelmRelease, External: externalByKind(t.External), Hold: t.Hold,
			}
		}
	}
	return tenants
}

func externalByKind(objects []compile.External) map[string][]string {
	if len(objects) == 0 {
		return nil
	}
	names := map[string][]string{}
	for _, o := range objects {
		if i, found := slices.BinarySearch(names[o.Kind], o.Name); !found {
			names[o.Kind] = slices.Insert(names[o.Kind], i, o.Name)
		}
	}
	return names
}

type memoryStore map[string][]byte

func (m memoryStore) check(path string, data []byte) (pathState, error) {
	switch old, ok := m[path]; {
	case !ok:
		return pathState{state: absent}, nil
	case bytes.Equal(old, data):
		return pathState{state: same}, nil
	}
	return pathState{state: differs}, nil
}

func (m memoryStore) read(paths []string) ([][]byte, error) {
	contents := make([][]byte, len(paths))
	for i, path := range paths {
		contents[i] = m[path]
	}
	return contents, nil
}

func (memoryStore) indexes() ([]string, error) { return nil, nil }
