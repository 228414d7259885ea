package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const checkout = "../.."

// manual gives the text of each page, by its path.
func manual(g Gomega) map[string]string {
	paths, err := filepath.Glob(checkout + "/docs/*.md")
	g.Expect(paths, err).NotTo(BeEmpty())
	pages := map[string]string{}
	for _, path := range append(paths, checkout+"/README.md", checkout+"/fixtures/specimens/README.md") {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		pages[filepath.Clean(path)] = strings.ReplaceAll(string(text), "\\\n", "")
	}
	return pages
}

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	shownCommand = regexp.MustCompile(`(?m)^(?:\w+=\S+ )*(?:bin/)?kubeskew ([^#|>\[\n]*)`)
	shownTarget  = regexp.MustCompile("(?m)(?:^|`)make ([a-z-]+)")
	link         = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor  = regexp.MustCompile(`[^\w -]`)
)

func TestTheManualsCommandsAreValid(t *testing.T) {
	g := NewWithT(t)
	makefile, err := os.ReadFile(checkout + "/Makefile")
	g.Expect(err).NotTo(HaveOccurred())
	var lines []string
	for page, text := range manual(g) {
		for _, block := range shellBlock.FindAllString(text, -1) {
			for _, shown := range shownCommand.FindAllStringSubmatch(block, -1) {
				lines = append(lines, shown[1])
			}
			for _, shown := range shownTarget.FindAllStringSubmatch(block, -1) {
				g.Expect(string(makefile)).To(ContainSubstring("\n"+shown[1]+":"), page)
			}
		}
	}
	g.Expect(lines).NotTo(BeEmpty())
	for _, line := range lines {
		cmd, args, err := rootCommand().Find(strings.Fields(line))
		g.Expect(err).NotTo(HaveOccurred(), line)
		g.Expect(cmd.ParseFlags(args)).To(Succeed(), line)
		g.Expect(cmd.ValidateArgs(cmd.Flags().Args())).To(Succeed(), line)
		g.Expect(cmd.ValidateRequiredFlags()).To(Succeed(), line)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(NewWithT(t))
	for page, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor) {
				t.Errorf("%s: %s leads nowhere", page, found[0])
			}
		}
	}
}
