<?php
// Stands in for index.php, xmlrpc.php and wp-config.php, so that Debian's files are used where they are. See wordpress.py.

const ABSPATH = '/usr/share/wordpress/', WP_CONTENT_DIR = ABSPATH . 'wp-content', WP_USE_THEMES = true;
const DB_NAME = 'wp', DB_USER = 'root', DB_PASSWORD = '', DB_CHARSET = 'utf8mb4', DB_COLLATE = '';
const WP_HTTP_BLOCK_EXTERNAL = true, DISABLE_WP_CRON = true, WP_DEFAULT_THEME = 'twentytwentyone';
const WP_ENVIRONMENT_TYPE = 'local'; // Elsewhere, application passwords need https.
define('DB_HOST', "localhost:$_SERVER[TEST_DIR]/db.sock");
define('WP_HOME', $_SERVER['TEST_HOME']);
define('WP_SITEURL', WP_HOME);
$table_prefix = 'wp_';

if (isset($_SERVER['TEST_INSTALLS'])) {
    define('WP_INSTALLING', true);
    (new mysqli('localhost', 'root', '', '', 0, "$_SERVER[TEST_DIR]/db.sock"))->query('create database wp');
}
if (str_ends_with($_SERVER['REQUEST_URI'], '/xmlrpc.php')) define('XMLRPC_REQUEST', true);
require ABSPATH . 'wp-includes/plugin.php';
add_filter('pre_wp_mail', '__return_true');
add_filter('pre_http_request', fn() => new WP_Error('offline', 'There is no network.'));
add_action('muplugins_loaded', fn() => eval($_SERVER['TEST_PLUGIN'] ?? ''));
require ABSPATH . 'wp-settings.php';

if (isset($_SERVER['TEST_RUNS_CODE'])) {
    ini_set('display_errors', '1');
    kses_remove_filters();
    $order = json_decode(file_get_contents('php://input'), true);
    extract($order['values']);
    echo json_encode(eval($order['code']));
} elseif (defined('XMLRPC_REQUEST')) {
    require ABSPATH . 'wp-admin/includes/admin.php';
    require ABSPATH . 'wp-includes/class-IXR.php';
    require ABSPATH . 'wp-includes/class-wp-xmlrpc-server.php';
    (new wp_xmlrpc_server())->serve_request();
} else {
    wp();
    require ABSPATH . 'wp-includes/template-loader.php';
}

function install($roles, $password) {
    global $wpdb;
    require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Harbour Notes', 'admin', 'admin@example.org', true, '', 'unused');
    foreach ($roles as $name => $role) {
        $user = wp_insert_user(['user_login' => $name, 'user_pass' => 'unused', 'role' => $role]);
        WP_Application_Passwords::create_new_application_password($user, ['name' => 'mendlink']);
        $known = ['password' => wp_hash_password(str_replace(' ', '', $password))];
        update_user_meta($user, '_application_passwords', [$known + get_user_meta($user, '_application_passwords', true)[0]]);
    }
    update_option('show_avatars', 0);
    delete_option('wp_page_for_privacy_policy');
    update_option('permalink_structure', '/%postname%/');
    delete_option('rewrite_rules');
    foreach (['posts', 'postmeta', 'comments', 'term_relationships'] as $table) $wpdb->query("truncate wp_$table");
    foreach ($wpdb->tables() as $table) $wpdb->query("create table fresh_$table as select * from $table");
}

function reset_tables() {
    global $wpdb;
    foreach ($wpdb->tables() as $table) {
        $wpdb->query("truncate $table");
        $wpdb->query("insert into $table select * from fresh_$table");
    }
}

function add($columns) {
    global $wpdb;
    $id = wp_insert_post(wp_slash($columns));
    $wpdb->update('wp_posts', $columns, ['ID' => $id]);
    return $id;
}
