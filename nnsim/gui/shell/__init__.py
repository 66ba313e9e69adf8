"""The window itself: menus, the start page, opening and saving files, and the theme."""
