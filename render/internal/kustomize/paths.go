package kustomize

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetgen/fleetgen/render/internal/diag"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// remote matches all that the library's loader would download or clone, even
// where a local file has the same name.
var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(git::|https?:|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@.*[/:]|github\.com[/:])`)
})

// A locator finds where the user wrote a key or value.
type locator interface{ find(text string) diag.Pos }

// fileOrFolder resolves an entry of the kustomization in dir to a
// fleet-relative path, or to "" if it is refused. It keeps a file for krusty.
func (s *survey) fileOrFolder(dir, entry string, in locator) (name string, isDir bool) {
	name = path.Join(dir, entry)
	// Going up and back in would break once the tree is frozen under another name.
	inTree := path.Join(".", strings.TrimPrefix(dir, s.tree), entry)
	switch {
	case remote().MatchString(strings.ToLower(entry)):
		// The address is left out, since it may hold a password.
		s.refuse(in.find(entry), "copy what it holds into the fleet and name it by a relative path",
			"a remote file or repository is not supported: fleetgen renders without a network")
		return "", false
	case path.IsAbs(entry) || !fs.ValidPath(inTree):
		s.refuse(in.find(entry), "move it under "+s.tree+"/ and name it by a relative path", "%q leads out of %s/", entry, s.tree)
		return "", false
	}
	if info, err := fs.Stat(s.fsys, name); err == nil && info.IsDir() {
		return name, true
	}
	content, err := fs.ReadFile(s.fsys, name)
	switch {
	case err != nil:
		s.refuse(in.find(entry), diag.Suggest(path.Base(name), s.namesIn(path.Dir(name)), "files in "+path.Dir(name)), "%s does not exist", name)
		return "", false
	case dir != "." && !strings.HasPrefix(name, dir+"/"):
		s.refuse(in.find(entry), "move it there, or give its folder a kustomization.yaml and name the folder",
			"%q is not in or below the kustomization's own folder, as kustomize requires", entry)
		return "", false
	}
	s.contents[name] = content
	return name, false
}

func (s *survey) namesIn(dir string) []string {
	entries, _ := fs.ReadDir(s.fsys, dir) // a missing folder has no names to suggest
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// load keeps the file that an entry names, if it names any, and returns it.
func (s *survey) load(dir, entry string, in locator) []byte {
	if entry == "" {
		return nil
	}
	name, isDir := s.fileOrFolder(dir, entry, in)
	if isDir {
		s.refuse(in.find(entry), "name a file", "%s is a folder", name)
	}
	return s.contents[name]
}

func (s *survey) loadAll(dir string, in locator, entries []string, replacements []types.ReplacementField) {
	for _, entry := range entries {
		s.load(dir, entry, in)
	}
	for _, replacement := range replacements {
		s.load(dir, replacement.Path, in)
	}
}

func (s *survey) loadPatch(dir string, in locator, entry, inline string) {
	if content := s.load(dir, entry, in); content != nil && s.boundedFile(path.Join(dir, entry)) {
		s.examinePatch(content, place{File: path.Join(dir, entry)}, "")
	}
	if s.boundedEntry(inline, in) {
		s.examinePatch([]byte(inline), in, inline)
	}
}

func (s *survey) examinePatch(patch []byte, in locator, entry string) {
	s.noteSecrets(patch)
	if err := checkOperationKeys(patch); err != nil {
		s.refuse(in.find(entry), manifest.AmbiguousKeyHint, "%v", err)
	}
}

// loadMergePatches takes entries that are each a patch or else a path.
func (s *survey) loadMergePatches(dir string, in locator, entries []types.PatchStrategicMerge) {
	for _, entry := range entries {
		if !s.boundedEntry(string(entry), in) {
			continue
		}
		if _, err := s.factory.RF().SliceFromBytes([]byte(entry)); err == nil {
			s.noteSecrets([]byte(entry))
		} else if s.isPath(string(entry), in, err) {
			s.loadPatch(dir, in, string(entry), "")
		}
	}
}

// isPath refuses an entry that failed to parse but was clearly meant as YAML.
func (s *survey) isPath(entry string, in locator, parseErr error) bool {
	if !strings.Contains(entry, "\n") && !strings.Contains(entry, ": ") {
		return true
	}
	s.refuse(in.find(entry), "give it apiVersion, kind and metadata.name", "an inline entry is not a valid object: %s", plainly(parseErr))
	return false
}

// loadPairs takes the sources of a ConfigMap or Secret generator.
func (s *survey) loadPairs(dir string, in locator, pairs types.KvPairSources, secret bool) {
	lines := slices.Clone(pairs.LiteralSources)
	for _, entry := range append([]string{pairs.EnvSource}, pairs.EnvSources...) {
		lines = append(lines, strings.Split(string(s.load(dir, entry, in)), "\n")...)
	}
	for _, entry := range pairs.FileSources {
		if _, file, keyed := strings.Cut(entry, "="); keyed && !remote().MatchString(entry) {
			entry = file
		}
		s.load(dir, entry, in)
	}
	if secret {
		for _, line := range lines {
			_, value, _ := strings.Cut(line, "=")
			s.secrets = append(s.secrets, line, value)
		}
	}
}
