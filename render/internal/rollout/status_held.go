package rollout

import (
	"context"
	"path/filepath"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/git"
	"github.com/fleetgen/fleetgen/render/internal/output"
	"github.com/fleetgen/fleetgen/render/internal/workspace"
)

// FindHeldBack completes Held by comparing the fleet with its output: the output
// branch, or else the folder out in root. It does nothing unless a tenant is on hold.
func (s *Status) FindHeldBack(ctx context.Context, w *workspace.Workspace, root string) error {
	if len(s.Held) == 0 {
		return nil
	}
	result, err := w.Compile(ctx, w.Files, compile.Options{})
	if err != nil {
		return err
	}
	previous := &output.Previous{}
	if git.WorkTreeTop(w.Root) != "" {
		repo, err := git.Open(ctx, w.Root)
		if err != nil {
			return err
		}
		defer repo.Close()
		if previous, err = output.ReadBranch(ctx, repo, result.Branch, "", result.Fleet); err != nil {
			return err
		}
	}
	if !previous.Exists {
		if previous, err = output.ReadDir(filepath.Join(root, "out"), result.Fleet); err != nil {
			return err
		}
	}
	plan, err := output.Compare(previous, result, output.Options{SkipChecks: true})
	if err == nil {
		s.Held = plan.Held
	}
	return err
}
