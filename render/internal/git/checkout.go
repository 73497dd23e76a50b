package git

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A checkout does not always write what git stores. Attributes can name a filter,
// such as Git LFS or git-crypt, or another encoding. For such files fleetgen lets
// git make a real checkout, from a temporary index into a temporary folder.

// conversion is the attributes that make a checkout change a file.
type conversion struct{ filter, other string }

// converter checks out the files of one commit, or of the index.
type converter struct {
	repo *Repo
	// settings are that version's own .gitattributes and .lfsconfig files.
	settings    []Entry
	conversions map[string]conversion // by path; most files have none
}

var settingsFiles = []string{".gitattributes", ".lfsconfig"}

// pathsWithSettings names the fleet's folder, and the settings files above it.
func (r *Repo) pathsWithSettings() []string {
	paths := []string{"."}
	for depth := range strings.Count(r.prefix, "/") {
		for _, name := range settingsFiles {
			paths = append(paths, strings.Repeat("../", depth+1)+name)
		}
	}
	return paths
}

func (r *Repo) newConverter(ctx context.Context, entries []Entry) (*converter, error) {
	c := &converter{repo: r}
	files := slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Mode.IsFile() })
	for _, entry := range files {
		if slices.Contains(settingsFiles, path.Base(entry.Path)) {
			c.settings = append(c.settings, entry)
		}
	}
	return c, c.withIndex(ctx, nil, func(indexed *Repo, _ string) (err error) {
		c.conversions, err = indexed.conversionsOf(ctx, files, "--cached")
		return err
	})
}

// withIndex runs git with an index that holds only the settings and some files.
func (c *converter) withIndex(ctx context.Context, files []Entry, use func(indexed *Repo, temporary string) error) error {
	temporary, err := os.MkdirTemp("", "fleetgen-checkout-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temporary) }()
	if temporary, err = filepath.Abs(temporary); err != nil {
		return err
	}
	// GIT_LFS_SKIP_SMUDGE is how pipelines ask for a checkout without the large files.
	env := append(without(c.repo.env, "GIT_LFS_SKIP_SMUDGE"), "GIT_INDEX_FILE="+filepath.Join(temporary, "index"))
	indexed := &Repo{dir: c.repo.dir, env: env}
	var lines, ids []string
	for _, entry := range slices.Concat(c.settings, files) {
		ids = append(ids, entry.ID)
		lines = append(lines, fmt.Sprintf("%s %s\t%s", File, entry.ID, path.Join(c.repo.prefix, entry.Path)))
	}
	if err := c.repo.prefetch(ctx, ids); err != nil {
		return err
	}
	if lines != nil {
		if _, err := indexed.runWithRecords(ctx, lines, "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "update-index", "-z", "--index-info"); err != nil {
			return err
		}
	}
	return use(indexed, temporary)
}

func (r *Repo) conversionsOf(ctx context.Context, files []Entry, flags ...string) (map[string]conversion, error) {
	if len(files) == 0 {
		return nil, nil
	}
	out, err := r.runWithRecords(ctx, pathsOf(files), append([]string{"check-attr", "--all", "-z", "--stdin"}, flags...)...)
	if err != nil {
		return nil, err
	}
	conversions := map[string]conversion{}
	for fields := range slices.Chunk(records(out), 3) {
		file, attribute, value := fields[0], fields[1], fields[2]
		switch c := conversions[file]; {
		case value == "unset":
		case attribute == "filter":
			conversions[file] = conversion{value, c.other}
		case attribute == "ident", attribute == "working-tree-encoding", attribute == "eol" && value == "crlf":
			conversions[file] = conversion{c.filter, c.other + attribute + "=" + value + " "}
		}
	}
	return conversions, nil
}

// checkOut returns the content of files that have a conversion, in order. A file
// whose real content is not available has an error instead.
func (c *converter) checkOut(ctx context.Context, files []Entry) (contents []content, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	// Line ends are those that attributes ask for, whatever this machine prefers.
	args := []string{"-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.sparseCheckout=false"}
	filters, err := c.repo.filters(ctx)
	if err != nil {
		return nil, err
	}
	for name, changesCheckout := range filters {
		if changesCheckout { // otherwise git would write the stored bytes when the filter fails
			args = append(args, "-c", "filter."+name+".required=true")
		}
	}
	err = c.withIndex(ctx, files, func(indexed *Repo, temporary string) error {
		top := filepath.Join(temporary, "files")
		if err := c.useOwnAttributes(ctx, indexed, files, top); err != nil {
			return err
		}
		args = append(args, "checkout-index", "--force", "--prefix="+filepath.ToSlash(top)+"/", "-z", "--stdin")
		if _, err := indexed.runWithRecords(ctx, pathsOf(files), args...); err != nil {
			return err
		}
		for _, file := range files {
			data, err := os.ReadFile(filepath.Join(top, c.repo.prefix, file.Path))
			if err != nil {
				return err
			}
			contents = append(contents, content{data, checkFiltered(data, c.conversions[file.Path].filter, filters)})
		}
		return nil
	})
	return contents, err
}

// useOwnAttributes gives git an empty work tree if the real one has other attributes
// for the files, since git would prefer those. Otherwise it keeps the real one, where
// a filter finds its scripts and keys.
func (c *converter) useOwnAttributes(ctx context.Context, indexed *Repo, files []Entry, empty string) error {
	inWorkTree, err := indexed.conversionsOf(ctx, files)
	if err != nil || !slices.ContainsFunc(files, func(e Entry) bool { return inWorkTree[e.Path] != c.conversions[e.Path] }) {
		return err
	}
	gitDir, err := c.repo.line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	indexed.dir, indexed.env = filepath.Join(empty, c.repo.prefix), append(indexed.env, "GIT_DIR="+gitDir, "GIT_WORK_TREE="+empty)
	return os.MkdirAll(indexed.dir, 0o700)
}

// filters returns the filters that are set up, and whether each changes a checkout.
func (r *Repo) filters(ctx context.Context) (map[string]bool, error) {
	out, err := r.run(ctx, "config", "-z", "--get-regexp", `^filter\..*\.(clean|smudge|process)$`)
	if err != nil && !answeredNo(err) {
		return nil, err
	}
	commands := map[string]string{} // the last setting of a key wins
	for _, setting := range records(out) {
		key, command, _ := strings.Cut(setting, "\n")
		commands[key] = command
	}
	maps.DeleteFunc(commands, func(_, command string) bool { return command == "" })
	filters := map[string]bool{}
	for key := range commands {
		name := key[len("filter."):strings.LastIndexByte(key, '.')]
		filters[name] = filters[name] || !strings.HasSuffix(key, ".clean")
	}
	return filters, nil
}

// checkFiltered refuses what git stores in a file's place, when the filter that
// turns it into the file has not run.
func checkFiltered(data []byte, filter string, filters map[string]bool) error {
	switch _, isSetUp := filters[filter]; {
	case filter == "lfs" && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")):
		return notInClone{"git has only its Git LFS pointer", `install git-lfs and run "git lfs install", with no option or setting that skips the file`}
	case filter != "lfs" && filter != "" && !isSetUp:
		return notInClone{
			fmt.Sprintf("it is stored through the filter %q, which is not set up in this clone", filter),
			`set the filter up, as "git-crypt unlock" does for git-crypt`,
		}
	}
	return nil
}

func pathsOf(entries []Entry) []string {
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = entry.Path
	}
	return paths
}
