// The only way that the page makes elements. Children are nodes or plain text, so nothing in an item can become markup.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const shorten = (text, length) => (text.length > length ? `${[...text].slice(0, length).join("").trimEnd()}…` : text);
