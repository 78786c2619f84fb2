// Uses the page in the frame as a reader would, and leaves its findings in an <output>.
'use strict';

/**
 * How many times wider a figure's content gets by the slider, and then by Ctrl and the wheel.
 * @param {HTMLElement} figure
 */
function tryZoom(figure) {
    const slider = figure.querySelector('input');
    const view = figure.querySelector('.view');
    const width = () => view.firstElementChild.getBoundingClientRect().width;
    const before = width();
    slider.value = '1';
    slider.dispatchEvent(new Event('input'));
    const bySlider = Math.round(width() / before);
    const keepsEnd = view.scrollWidth - view.scrollLeft - view.clientWidth < 2;
    for (let turn = 0; turn < 4; turn++)
        view.dispatchEvent(new WheelEvent('wheel', {deltaY: 100, ctrlKey: true}));
    return [bySlider, keepsEnd, Math.round(width() / before)];
}

window.addEventListener('load', () => {
    const frame = document.querySelector('iframe').contentWindow;
    /** @param {string} selector */
    const all = (selector) => [...frame.document.querySelectorAll(selector)];
    /** @param {string} selector */
    const texts = (selector) => all(selector).map((element) => element.textContent);
    const found = {
        title: frame.document.title,
        rows: all('tbody tr').map((row) => [...row.cells].map((cell) => cell.textContent)),
        commands: texts('.command code'),
        tooltips: all('.step').map((step) => step.title),
        marked: texts('mark'),
        text: frame.document.body.textContent,
        zoom: all('figure').map(tryZoom),
        scripts: all('script').length,
        elements: [...new Set(all('*').map((element) => element.localName))],
        handlers: all('*').flatMap((element) => element.getAttributeNames())
            .filter((name) => name.startsWith('on')),
        fetched: frame.performance.getEntriesByType('resource').length,
        dead_links: all('[href]').map((link) => link.getAttribute('href'))
            .filter((target) => !frame.document.getElementById(target.slice(1))),
    };
    const bytes = new TextEncoder().encode(JSON.stringify(found));
    const output = document.body.appendChild(document.createElement('output'));
    output.textContent = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
});
