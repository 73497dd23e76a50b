package output

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"strings"
	"unicode"
)

const (
	clusterFolder = "_cluster"
	syncFolder    = "_sync"
	hydratorFile  = "hydrator.metadata"
)

// checkPath refuses a path that fleetgen must never write or delete.
func checkPath(path string) error {
	if err := checkFolder(path); err != nil {
		return err
	}
	if !strings.HasSuffix(path, ".yaml") {
		return fmt.Errorf("the path %q is not that of a manifest", path)
	}
	return nil
}

func checkFolder(path string) error {
	// On Windows a backslash separates names and a colon starts a drive.
	if !fs.ValidPath(path) || path == "." || strings.ContainsAny(path, `\:`) {
		return fmt.Errorf("the path %q does not stay inside the output", path)
	}
	// Control characters, and those that macOS leaves out when it compares names.
	if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' || r > '~' && !unicode.IsGraphic(r) }) {
		return fmt.Errorf("the path %q holds an invisible character", path)
	}
	for name := range strings.SplitSeq(path, "/") {
		// Windows drops final dots and spaces, and has a short name for .git.
		name = strings.TrimRight(name, ". ")
		for _, reserved := range []string{"", ".git", "git~1", indexFolder, temporaryName, hydratorFile} {
			if strings.EqualFold(name, reserved) {
				return fmt.Errorf("the path %q enters %s", path, cmp.Or(reserved, "a folder with no name"))
			}
		}
	}
	return nil
}

// parents yields the folders above a path, outermost first.
func parents(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(path) {
			if path[i] == '/' && !yield(path[:i]) {
				return
			}
		}
	}
}

func byPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }
