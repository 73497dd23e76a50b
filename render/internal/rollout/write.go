package rollout

import (
	"os"
	"path/filepath"

	"github.com/fleetgen/fleetgen/render/internal/fleet"
	"github.com/fleetgen/fleetgen/render/internal/staging"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// write makes the release's folder in the fleet at root, whole or not at all.
func (d *Draft) write(root string) (err error) {
	releases := filepath.Join(root, releasesDir)
	if os.Mkdir(releases, 0o777) == nil {
		defer func() {
			if err != nil {
				_ = os.Remove(releases)
			}
		}()
	}
	area, err := staging.New(releases)
	if err != nil {
		return err
	}
	defer area.Remove()
	for name, data := range d.files {
		if err := area.Write(name, data); err != nil {
			return err
		}
	}
	// Someone may have added the release by hand, or with git, since it was checked.
	if err := checkUnused(os.DirFS(root), d.Name); err != nil {
		return err
	}
	return os.Rename(area.Path("."), filepath.Join(releases, d.Name))
}

// write replaces the waves file of the fleet at root in one step.
func (m *Move) write(root string) error {
	return (&workspace.Workspace{Root: root}).Write(workspace.Change{File: fleet.WavesFile, Before: m.before, After: m.after})
}
