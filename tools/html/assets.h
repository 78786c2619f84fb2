/* The texts of page.css and page.js. */
#ifndef A5DES_HTML_ASSETS_H
#define A5DES_HTML_ASSETS_H

extern const char page_style[], page_script[];

#endif
