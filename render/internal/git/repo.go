// Package git drives the user's own git program, so that their credentials,
// proxies and configuration apply.
//
// A Repo is a repository as seen from a fleet's folder. Only plumbing is used,
// nothing touches the work tree or the index, and the number of processes never
// depends on the number of files: one ls-tree lists a commit, one cat-file
// serves every read, and one fast-import writes a commit. Text from the user
// reaches git only after "--", "--end-of-options" or "refs/heads/".
//
// A query that fails returns an error. It never answers "no" or "nothing".
package git

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Repo is the repository that holds a fleet. It is safe for concurrent use.
type Repo struct {
	dir       string // the fleet's folder, where every command runs
	env       []string
	prefix    string
	commonDir string
	sha256    bool
	remotes   []string
	objects   objectReader
	// partial has the promisors, once a read has needed them.
	partial struct {
		sync.Once
		remotes []string
		err     error
	}
}

var errNoRepository = errors.New("not in a git repository")

// Open finds the repository that holds dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	r, err := discover(ctx, dir)
	if err != nil {
		return nil, err
	}
	out, err := r.run(ctx, "remote")
	if err != nil {
		return nil, err
	}
	r.remotes = strings.Fields(out)
	return r, nil
}

// WorkTreeTop returns the nearest folder at or above dir that holds a .git, or
// "". It does not run git, so it also answers when git is missing or fails.
func WorkTreeTop(dir string) string {
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return ""
		}
		dir = parent
	}
}

func discover(ctx context.Context, dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	env := os.Environ()
	if gitDir := os.Getenv("GIT_DIR"); gitDir != "" && os.Getenv("GIT_WORK_TREE") == "" {
		// A hook gets GIT_DIR alone, which makes git take whatever folder it
		// runs in for the top of the work tree.
		if repo, err := open(ctx, dir, without(env, "GIT_DIR")); !errors.Is(err, errNoRepository) {
			return repo, err
		}
		env = append(env, "GIT_WORK_TREE=.")
	}
	for i, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); value != "" && (name == "GIT_DIR" || name == "GIT_WORK_TREE") {
			if value, err = filepath.Abs(value); err != nil {
				return nil, err
			}
			env[i] = name + "=" + value
		}
	}
	return open(ctx, dir, env)
}

func open(ctx context.Context, dir string, env []string) (*Repo, error) {
	env = without(env, "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
	// Without optional locks, git status leaves the index as it is. Replaced objects
	// exist only in this clone, so they are not what a commit holds for anyone else.
	r := &Repo{dir: dir, env: append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")}
	out, err := r.run(ctx, "rev-parse", "--show-object-format", "--git-common-dir", "--show-prefix")
	if stderrContains(err, "not a git repository") {
		return nil, fmt.Errorf("%s is %w", dir, errNoRepository)
	} else if err != nil {
		return nil, err
	}
	lines := strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", 3)
	if lines[0] != "sha1" && lines[0] != "sha256" || len(lines) < 2 {
		return nil, errors.New("this git is too old: fleetgen needs 2.30 or newer")
	}
	r.sha256, r.commonDir = lines[0] == "sha256", lines[1]
	if len(lines) == 3 {
		r.prefix = lines[2]
	}
	if !filepath.IsAbs(r.commonDir) {
		r.commonDir = filepath.Join(dir, r.commonDir)
	}
	return r, nil
}

// Close ends the process that reads objects. A later read starts another.
func (r *Repo) Close() { r.objects.close() }

// Prefix is the fleet's path inside the repository: "", or ending in a slash.
func (r *Repo) Prefix() string { return r.prefix }

// BlobID returns the name that this repository gives to a file's content.
func (r *Repo) BlobID(data []byte) string {
	digest := sha1.New()
	if r.sha256 {
		digest = sha256.New()
	}
	digest.Write([]byte("blob " + strconv.Itoa(len(data)) + "\x00"))
	digest.Write(data)
	return hex.EncodeToString(digest.Sum(nil))
}

// IsID reports whether text is the full name of an object, of either hash.
func IsID(text string) bool {
	return (len(text) == 2*sha1.Size || len(text) == 2*sha256.Size) && strings.Trim(text, "0123456789abcdef") == ""
}

// Short abbreviates a commit for a message.
func Short(id string) string { return id[:min(len(id), 12)] }

// withoutRepository drops the variables that name a repository, so that git can
// run in another one, such as a submodule.
func withoutRepository(env []string) []string {
	return without(env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
}

func without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(names, name)
	})
}
