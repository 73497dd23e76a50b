package output

import (
	"maps"
	"slices"

	"github.com/fleetgen/fleetgen/render/internal/diag"
)

// ownershipConflicts finds the writes that would hit what the fleet does not own. A
// file that already has the right bytes, and is no other fleet's, is adopted.
func (c *comparison) ownershipConflicts() (diag.List, error) {
	var unowned, obstacles []string
	byOwner := map[string][]string{}
	for i, file := range c.result.Files {
		found := c.pathStates[i]
		if found.state == blocked {
			obstacles = append(obstacles, found.obstacle)
			continue
		}
		if _, owned := c.previous.index.find(file.Path); owned {
			continue
		}
		switch owner, err := c.otherOwner(file.Path); {
		case err != nil && found.state == same: // only adoption depends on another fleet's index
			return nil, err
		case owner != "":
			byOwner[owner] = append(byOwner[owner], file.Path)
		case found.state == differs:
			unowned = append(unowned, file.Path)
		}
	}

	var findings diag.List
	if unowned != nil {
		findings = append(findings, diag.New(diag.Input, diag.Pos{}, "fleetgen does not own %s in the output, and will not overwrite it", somePaths(unowned)).
			WithHint("move or delete what is there, or render to another place"))
	}
	if obstacles != nil {
		findings = append(findings, blockedPaths(obstacles))
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		findings = append(findings, diag.New(diag.Input, diag.Pos{}, "the fleet %q owns %s in the output", owner, somePaths(byOwner[owner])).
			WithHint("give each fleet its own folders in app.path; if this fleet was renamed, rename %s to %s", indexPath(owner), indexPath(c.result.Fleet)))
	}
	return findings, nil
}

// otherOwner names the other fleet that owns a path, if one does.
func (c *comparison) otherOwner(path string) (string, error) {
	fleets, err := c.neighbours()
	for _, other := range fleets {
		if _, owned := other.find(path); owned {
			return other.header.Fleet, nil
		}
	}
	return "", err
}

func blockedPaths(paths []string) diag.Diagnostic {
	return diag.New(diag.Input, diag.Pos{}, "the output has a link, file or folder in the way at %s", somePaths(paths)).
		WithHint("move or delete what is there: fleetgen never writes through a symbolic link")
}

func somePaths(paths []string) string {
	slices.Sort(paths)
	return diag.Some(slices.Compact(paths), 3)
}
