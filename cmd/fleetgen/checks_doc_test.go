package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const checkout = "../.."

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	fileComment = regexp.MustCompile(`^(?:#|//) ((?:schema|tenants)/\S+)\n`)
)

// Each section of the page starts from a rendered copy of the example fleet. A
// block that opens with a path in a comment is written to that file. A console
// block is run, and must be what its commands print.
func TestExamplesOfChecksAreReal(t *testing.T) { playPage(t, "checks.md") }

func TestExamplesOfPoliciesAreReal(t *testing.T) { playPage(t, "policies.md") }

func TestExamplesOfEditingAreReal(t *testing.T) { playPage(t, "editing.md") }

func playPage(t *testing.T, name string) {
	page := filepath.Join(checkout, "docs", name)
	text, err := os.ReadFile(page)
	check(t, err)
	t.Setenv("FLEETGEN_CACHE", t.TempDir())
	t.Setenv("NO_COLOR", "1")

	example := t.TempDir()
	for _, dir := range []string{"schema", "tenants"} {
		check(t, os.CopyFS(filepath.Join(example, dir), os.DirFS(filepath.Join(checkout, dir))))
	}
	if got := runCommand(t, example, "fleetgen render"); !strings.HasPrefix(got, "rendered ") {
		t.Fatalf("the example does not render:\n%s", got)
	}
	requireConsoleBlocks(t, page, string(text))

	sections := strings.Split(string(text), "\n##")
	for i, section := range sections {
		if !strings.Contains(section, "```console") {
			continue
		}
		dir := t.TempDir()
		check(t, os.CopyFS(dir, os.DirFS(example)))
		sections[i] = fencedBlock.ReplaceAllStringFunc(section, func(block string) string { return playBlock(t, dir, block) })
		if diff := cmp.Diff(section, sections[i]); diff != "" && !*update {
			t.Errorf("%s is out of date; \"make golden\" rewrites it:\n%s", page, diff)
		}
	}
	if *update {
		check(t, os.WriteFile(page, []byte(strings.Join(sections, "\n##")), 0o644))
	}
}

// requireConsoleBlocks fails unless the page has examples and fencedBlock finds
// all of them. An example that it missed would never be run.
func requireConsoleBlocks(t *testing.T, page, text string) {
	t.Helper()
	found := 0
	for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
		if block[1] == "console" && strings.HasPrefix(block[2], "$ ") {
			found++
		}
	}
	if written := strings.Count(text, "```console"); found == 0 || found != written {
		t.Fatalf("%s has %d console blocks, and %d of them can be run", page, written, found)
	}
}

// playBlock carries out a fenced block, and returns it as it should read.
func playBlock(t *testing.T, dir, block string) string {
	parts := fencedBlock.FindStringSubmatch(block)
	language, body := parts[1], parts[2]
	if name := fileComment.FindStringSubmatch(body); name != nil {
		path := filepath.Join(dir, name[1])
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(body), 0o644))
	}
	if language != "console" {
		return block
	}
	var transcript strings.Builder
	for line := range strings.Lines(body) {
		if command, ok := strings.CutPrefix(line, "$ "); ok {
			transcript.WriteString(line + runCommand(t, dir, command))
		}
	}
	return "```console\n" + transcript.String() + "```"
}

func runCommand(t *testing.T, dir, command string) string {
	words := strings.Fields(command)
	if words[0] == "rm" {
		check(t, os.Remove(filepath.Join(dir, words[1])))
		return ""
	}
	cmd := exec.Command(words[0], words[1:]...) // TestMain put fleetgen on PATH
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
