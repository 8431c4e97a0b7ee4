package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	smallSite = 20
	// linksPerPage lead further down; each page also has the same menu.
	linksPerPage = 6
	paragraphs   = 30
	paragraph    = "Some words about the topic, as a handbook has them."
)

// crawlRows times "assay crawl" with no model, from the command to its checked files: on a site, on one ten times the size, and on a real wiki.
func crawlRows(ctx context.Context, b *bench) error {
	small, large := httptest.NewServer(treeOfPages(smallSite)), httptest.NewServer(treeOfPages(10*smallSite))
	defer small.Close()
	defer large.Close()
	data, wiki, err := b.startWiki()
	if err != nil {
		return err
	}
	defer wiki.Stop()
	if err := fillWiki(data, smallSite); err != nil {
		return err
	}
	return b.raceAndPrint("Crawl a site and write its tests",
		b.crawler(ctx, "A generated site", small.URL, smallSite),
		b.crawler(ctx, "A generated site", large.URL, 10*smallSite),
		b.crawler(ctx, "DokuWiki", wiki.URL, smallSite),
	)
}

// crawler must write a test for each topic. It has room for the pages that a site adds to them, such as an index.
func (b *bench) crawler(ctx context.Context, name, url string, topics int) contender {
	dir := filepath.Join(b.work, "crawled")
	return contender{
		name: fmt.Sprintf("%s of %d topics", name, topics),
		command: func() *exec.Cmd {
			return b.command(ctx, nil, b.assay, "crawl", url, "--dir", dir, "--max-pages", strconv.Itoa(2*topics), "--chrome", b.chrome)
		},
		check: func() error {
			if written, _ := filepath.Glob(filepath.Join(dir, "topic-*-page.yaml")); len(written) != topics {
				return fmt.Errorf("the crawl wrote tests of %d topics", len(written))
			}
			return os.RemoveAll(dir)
		},
	}
}

// topicsBelow are those that topic n links to.
func topicsBelow(n, size int) (below []int) {
	for next := n*linksPerPage + 1; next <= (n+1)*linksPerPage && next < size; next++ {
		below = append(below, next)
	}
	return below
}

// fillWiki writes the topics of treeOfPages as a DokuWiki's pages, under its start page.
// Their headings have letters, since the crawler prefers the wiki's own heading to one with a number.
func fillWiki(data string, size int) error {
	write := func(name, heading string, links ...int) error {
		page := fmt.Sprintf("====== %s ======\n", heading)
		for _, n := range links {
			page += fmt.Sprintf("[[topic-%d]] ", n)
		}
		return os.WriteFile(filepath.Join(data, "pages", name+".txt"), []byte(page+strings.Repeat("\n\n"+paragraph, paragraphs)), 0o600)
	}
	err := write("start", "Handbook", 0)
	for n := 0; n < size && err == nil; n++ {
		err = write(fmt.Sprint("topic-", n), fmt.Sprintf("Topic %c", 'A'+n), topicsBelow(n, size)...)
	}
	return err
}

// treeOfPages has a number in each path that is not the whole segment, so that no two pages look like one with two ids.
func treeOfPages(size int) http.Handler {
	link := func(n int) string { return fmt.Sprintf(`<a href="/topic-%d">Topic %[1]d</a> `, n) }
	mux := http.NewServeMux()
	for n := range size {
		pattern, page := fmt.Sprint("GET /topic-", n), fmt.Sprintf("<!doctype html><title>Handbook</title><nav>%s</nav><main><h1>Topic %d</h1>", link(1)+link(2), n)
		if n == 0 {
			pattern = "GET /{$}"
		}
		for _, below := range topicsBelow(n, size) {
			page += link(below)
		}
		page += strings.Repeat("<p>"+paragraph+"</p>", paragraphs) + "<button>Print</button></main>"
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page) })
	}
	return mux
}
