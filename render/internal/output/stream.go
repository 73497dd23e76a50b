package output

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/fleetgen/fleetgen/render/internal/compile"
	"github.com/fleetgen/fleetgen/render/internal/manifest"
)

// StreamFiles returns the objects of some results in apply order: what cluster
// administrators apply, then each tenant, then the objects that sync them. It
// leaves out rollback and delete hooks, which a plain apply would run at once.
func StreamFiles(results ...*compile.Result) (files []compile.File) {
	for _, result := range results {
		files = append(files, streamFilesOf(result)...)
	}
	slices.SortStableFunc(files, func(a, b compile.File) int { return cmp.Compare(stage(a.Path), stage(b.Path)) })
	return files
}

func streamFilesOf(result *compile.Result) []compile.File {
	x := indexOf(result)
	files := slices.DeleteFunc(slices.Clone(result.Files), func(file compile.File) bool {
		return file.IsWrapper() || isRollbackOrDeleteHook(file)
	})
	slices.SortFunc(files, func(a, b compile.File) int {
		return cmp.Or(
			cmp.Compare(x.folderOf(a.Path, a.Tenants), x.folderOf(b.Path, b.Tenants)),
			cmp.Compare(path.Base(a.Path), path.Base(b.Path)),
			cmp.Compare(a.Path, b.Path), // a hook comes before the object of the same name
		)
	})
	return files
}

func isRollbackOrDeleteHook(file compile.File) bool {
	if !bytes.Contains(file.Data, []byte(manifest.HookAnnotation)) {
		return false
	}
	object, err := manifest.ParseFile(file.Data, file.Path)
	return err == nil && object.IsRollbackOrDeleteHook()
}

// Stream writes files as one YAML stream. A comment gives each document's path.
func Stream(to io.Writer, files []compile.File) error {
	w := bufio.NewWriterSize(to, 1<<16)
	for _, file := range files {
		// Flush reports any failure.
		_, _ = w.WriteString("---\n# " + file.Path + "\n")
		_, _ = w.Write(file.Data)
		if !bytes.HasSuffix(file.Data, []byte("\n")) { // only an encrypted file can end so
			_ = w.WriteByte('\n')
		}
	}
	return w.Flush()
}

func stage(file string) int {
	switch top, _, _ := strings.Cut(file, "/"); top {
	case clusterFolder:
		return 0
	case syncFolder:
		return 2
	}
	return 1
}
