'use strict';

/**
 * Zooms a figure with its slider, or with Ctrl and the wheel. The point under the mouse stays
 * where it is; for the slider that is the right edge, where a run ends.
 * @param {HTMLElement} figure
 */
function makeZoomable(figure) {
    const slider = /** @type {HTMLInputElement} */ (figure.querySelector('input'));
    const view = /** @type {HTMLElement} */ (figure.querySelector('.view'));

    /** @param {number} x a share of the view's width, which a new scroll bar changes */
    function zoomAround(x) {
        const share = (view.scrollLeft + x * view.clientWidth) / view.scrollWidth;
        figure.style.setProperty('--zoom', String(2 ** slider.valueAsNumber));
        view.scrollLeft = share * view.scrollWidth - x * view.clientWidth;
    }

    slider.addEventListener('input', () => zoomAround(1));
    view.addEventListener('wheel', (event) => {
        if (event.ctrlKey) {
            event.preventDefault();
            slider.valueAsNumber -= Math.sign(event.deltaY) / 4;
            zoomAround((event.clientX - view.getBoundingClientRect().left) / view.clientWidth);
        }
    });
}

document.querySelectorAll('figure').forEach(makeZoomable);
