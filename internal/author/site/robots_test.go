package site

import (
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("A link", func(robotsText, address, refusal string) {
	base, _ := url.Parse("https://shop.example")
	link, err := base.Parse(address)
	Expect(err).NotTo(HaveOccurred())
	Expect(scope{base, parseRobots(robotsText)}.refusal(link)).To(Equal(refusal))
},
	Entry("is open under an empty Disallow", "User-agent: *\nDisallow:", "/a", ""),
	Entry("is closed whatever the file's case and line ends", "\ufeffUSER-AGENT : * # all\rdisallow: /a\r", "/ab", forbidden),
	Entry("goes by the longest rule", "User-agent: *\nDisallow: /a/b\nAllow: /a", "/a/b", forbidden),
	Entry("is open in a tie", "User-agent: *\nDisallow: /a\nAllow: /a", "/a", ""),
	Entry("meets wildcards in its query", "User-agent: *\nDisallow: /*sort=*c$", "/a?sort=asc", forbidden),
	Entry("passes an end that differs", "User-agent: *\nDisallow: /a$", "/ab", ""),
	Entry("is compared unescaped", "User-agent: *\nDisallow: /café", "/caf%C3%A9", forbidden),
	Entry("is compared in bytes that are no UTF-8", "User-agent: *\nDisallow: /caf%E9", "/caf%E9", forbidden),
	Entry("takes an escaped star as it is", "User-agent: *\nAllow: /a%2A\nDisallow: /a", "/ab", forbidden),
	Entry("goes by our own group", "User-agent: *\nDisallow: /\n\nUser-agent: Assay\nUser-agent: other\nDisallow: /b", "/a", ""),
	Entry("ignores another's group", "User-agent: *\nDisallow: /b\nUser-agent: other\nDisallow: /", "/a", ""),
	Entry("may have www", "", "https://www.shop.example/a", ""),
	Entry("stays off a look-alike host", "", "https://shop.example.other.example/", elsewhere),
	Entry("stays off another port", "", "https://shop.example:8443/", elsewhere),
	Entry("cannot name a host through its path", "", "https://shop.example//other.example/", elsewhere),
	Entry("does not sign out", "", "/doku.php?do=logout", action),
	Entry("does not delete in camel case", "", "/deleteItem?id=1", action),
	Entry("does not act through an escape", "", "/%64elete/1", action),
	Entry("may be about cancellations", "", "/cancellations", ""),
)

var _ = It("reads a crawl delay", func() {
	Expect(parseRobots("User-agent: *\nCrawl-delay: 1.5").delay).To(Equal(1500 * time.Millisecond))
})

var _ = It("gives pages that differ only in ids one shape", func() {
	Expect(shape("/orders/SO-1001/?b=2&a=x&utm_source=y")).To(Equal(shape("/orders/SO-7?a=x&b=31")))
	Expect([]string{shape("/#/cart"), shape("/?id=holidays")}).NotTo(ContainElements(shape("/#/orders"), shape("/?id=start")))
})

var _ = It("keeps a rule once, however often its group names us", func() {
	Expect(parseRobots("User-agent: *\nUser-agent: *\nDisallow: /a").rules).To(HaveLen(1))
})
