package site

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func FuzzRobots(f *testing.F) {
	f.Add("/a*b$", "/a/bb")
	f.Add("/*.php", "/x.php?y")
	plain := regexp.MustCompile(`^[\w/.?=*$]+$`)
	f.Fuzz(func(t *testing.T, pattern, path string) {
		rules := parseRobots("User-agent: *\nDisallow: " + pattern).rules
		if !plain.MatchString(pattern) || !plain.MatchString(path) {
			return
		}
		start, anchored := strings.CutSuffix(pattern, "$")
		oracle := "^" + strings.ReplaceAll(regexp.QuoteMeta(start), `\*`, ".*")
		if anchored {
			oracle += "$"
		}
		if want := regexp.MustCompile(oracle).MatchString(path); rules[0].matches(path) != want {
			t.Fatalf("that %q matches %q should be %t", pattern, path, want)
		}
	})
}

func FuzzScope(f *testing.F) {
	for _, seed := range []string{"/app/a?b=1#/c", "//shop.example/app//x", "../app/%2F", "https://www.shop.example/app"} {
		f.Add(seed)
	}
	base, _ := url.Parse("https://shop.example/app/")
	f.Fuzz(func(t *testing.T, link string) {
		address, err := base.Parse(link)
		if err != nil || (scope{base: base}).refusal(address) != "" {
			return
		}
		path := scope{base: base}.relative(address)
		if again, err := base.Parse(path); err != nil || again.Host != base.Host || !strings.HasPrefix(address.Path, "/app") {
			t.Fatalf("%q is written as %q, which is not under the base URL: %v", link, path, err)
		}
	})
}
