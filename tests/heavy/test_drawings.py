"""`discover --format dot` in Graphviz, and `--format html` in headless Chromium."""

import os
import shutil
from xml.etree import ElementTree

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from harness import BUILD, host, madloom, run, until
from tools import AWKWARD, awkward_fabric, tool

PRINTABLE = {name for name in AWKWARD if name.isprintable()}
RED, GREEN, AMBER = [0xD8, 0x1E, 0x28], [0x0A, 0x8F, 0x4D], [0xF0, 0xA0, 0x00]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "window-size=1500,900", *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


def show(browser, folder, page):
    (folder / "fabric.html").write_text(page)
    browser.get((folder / "fabric.html").as_uri())
    until(lambda: pixels(browser, [0x2B, 0x5C, 0x94]))


def text_of(browser, name):
    return browser.find_element(By.ID, name).text


def script_errors(browser):
    return [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]


def pixels(browser, colour):
    """How many of the drawing's pixels have that colour."""
    return browser.execute_script("""
        const map = document.getElementById("map"), [r, g, b] = arguments[0];
        const data = map.getContext("2d").getImageData(0, 0, map.width, map.height).data;
        let count = 0;
        for (let at = 0; at < data.length; at += 4) {
          count += data[at] === r && data[at + 1] === g && data[at + 2] === b;
        }
        return count;""", colour)


def faulty(serve, topology):
    fabric = serve(topology, "--fast-timeouts")
    fabric.ctl(input='degrade spine02-01[2] 1xHDR\ndegrade core0003[4] 4xEDR\n'
                     f'silence "{host(14)}"\n')
    return fabric


def test_dot_renders_every_node_and_marks_the_bad_links(serve, tmp_path):
    graph = tool(faulty(serve, awkward_fabric(tmp_path)), "discover", "--format=dot", status=3)
    drawn = run("dot", "-Tsvg", input=graph.stdout)
    assert drawn.stderr == ""
    groups = ElementTree.fromstring(drawn.stdout).findall(".//{*}g[@class]")
    edges = [each for each in groups if each.get("class") == "edge"]
    labels = [each.findtext(".//{*}text") for each in groups if each.get("class") == "node"]
    assert (len(labels), len(edges)) == (36, 48)
    assert {label.replace("\u00a0", " ") for label in labels} >= PRINTABLE | {"unreachable"}
    assert sum(edge.find(".//{*}path").get("stroke") == "red" for edge in edges) == 3


def test_page_lists_and_marks_the_bad_links(browser, serve, tmp_path):
    show(browser, tmp_path,
         tool(faulty(serve, "fat-tree:8"), "discover", "--format=html", status=3).stdout)
    assert text_of(browser, "summary") == "80 switches, 127 adapters, 383 cables"
    assert "3 problems" in text_of(browser, "findings") and pixels(browser, RED) > 300
    browser.find_element(By.ID, "search").send_keys("leaf06-01", Keys.ENTER)
    browser.find_element(By.ID, "fit").click()
    until(lambda: pixels(browser, GREEN) > 100)
    # docs/fabric.png is a copy of this.
    browser.save_screenshot(str(BUILD / "fabric.png"))
    browser.find_element(By.XPATH, "//*[@id='findings']/button[contains(., '1xHDR')]").click()
    assert "runs at 1xHDR" in text_of(browser, "selection")
    assert script_errors(browser) == []


def test_page_shows_descriptions_as_text(browser, tmp_path):
    show(browser, tmp_path,
         madloom("discover", "--sim", awkward_fabric(tmp_path), "--format=html").stdout)
    browser.find_element(By.ID, "search").send_keys("0x0002")
    assert set(text_of(browser, "results").splitlines()) >= set(map(str.strip, PRINTABLE))
    assert browser.title == "Fabric" and browser.find_elements(By.TAG_NAME, "img") == []
    assert text_of(browser, "findings") == "No bad links" and pixels(browser, RED) == 0
    assert script_errors(browser) == []


def test_page_can_be_searched_and_clicked_at_five_thousand_nodes(browser, tmp_path):
    show(browser, tmp_path, madloom("discover", "--sim", "fat-tree:26", "--format=html").stdout)
    assert text_of(browser, "summary").startswith("845 switches, 4,394 adapters")
    search = browser.find_element(By.ID, "search")
    search.send_keys("HOST0431")
    assert text_of(browser, "results").startswith("10 matches")
    until(lambda: pixels(browser, AMBER))
    search.send_keys("7", Keys.ENTER)
    assert text_of(browser, "selection").startswith(host(4317))
    until(lambda: pixels(browser, GREEN) > 1000)
    # The chosen host is in the middle now, with its leaf above it.
    drawing = browser.find_element(By.ID, "map")
    x, y = browser.execute_script("return [screenX(chosen), chosen.parent.y]")
    ActionChains(browser).move_to_element_with_offset(
        drawing, x - drawing.size["width"] / 2, y - drawing.size["height"] / 2).click().perform()
    assert text_of(browser, "selection").startswith("leaf25-07")
    assert script_errors(browser) == []
