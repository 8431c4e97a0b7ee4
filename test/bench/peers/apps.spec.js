// The journeys of test/realapps/testdata, step for step.
import { expect, test } from '@playwright/test';

const password = String(process.env.SHOP_PASSWORD);
const invoice = { name: 'invoice.pdf', mimeType: 'application/pdf', buffer: Buffer.from('%PDF-1.4 an invoice') };
const id = `pw${Date.now()}`;

test('DokuWiki', async ({ page }) => {
  await page.goto('/doku.php?id=notes');
  await page.getByRole('link', { name: 'Log In' }).click();
  await page.getByLabel('Username').fill('ann');
  await page.getByLabel('Password').fill(password);
  await page.getByLabel('Remember me').check();
  await page.getByRole('button', { name: 'Log In' }).click();
  await expect(page.getByText('Logged in as: Ann')).toBeVisible();
  await page.getByRole('link', { name: 'Create this page' }).click();
  await page.locator('textarea').fill(`====== Notes ${id} ======\nąčę 東京 🙂`);
  await page.getByLabel('Edit summary').fill('First draft');
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(page.getByRole('heading', { name: `Notes ${id}` })).toBeVisible();
  await expect(page.getByText('This topic does not exist yet')).toBeHidden();
  await page.getByRole('link', { name: 'Media Manager' }).click();
  await page.getByRole('link', { name: 'Upload' }).click();
  await page.locator('.qq-uploader [type=file]').setInputFiles(invoice);
  await page.getByRole('button', { name: 'Upload' }).click();
  await expect(page.getByRole('link', { name: 'invoice.pdf' })).toBeVisible();
});

test('Gitea', async ({ page }) => {
  await page.goto('/user/login');
  await page.getByLabel('Username or Email Address').fill('tester');
  await page.getByLabel('Password').fill(password);
  await page.getByRole('button', { name: 'Sign In' }).click();
  await page.getByLabel('Create…').click();
  await page.getByRole('menuitem', { name: 'New Repository' }).click();
  await page.getByLabel('Repository Name').fill(`shop-${id}`);
  await page.getByLabel('Make repository private').check();
  await page.locator('.field', { hasText: 'Issue Labels' }).getByRole('combobox').click();
  await page.getByRole('option', { name: 'Default (bug' }).click();
  await page.getByLabel('Initialize Repository').check();
  await page.getByRole('button', { name: 'Create Repository' }).click();
  await expect(page).toHaveURL(`/tester/shop-${id}`);
  await page.getByText('Add File').click();
  await page.getByText('New File').click();
  await page.getByPlaceholder('Name your file').fill('notes.txt');
  await page.getByLabel('Editor content').pressSequentially('Typed into the editor');
  await page.getByRole('button', { name: 'Commit Changes' }).click();
  await expect(page).toHaveURL(/\/src\/branch\/main\/notes.txt/);
  await page.locator('overflow-menu').getByRole('link', { name: 'Issues' }).click();
  await page.getByRole('link', { name: 'New Issue' }).click();
  await page.getByPlaceholder('Title').fill('The total is wrong');
  await page.getByPlaceholder('Leave a comment').fill('ąčę 東京 🙂');
  await page.locator('.dz-hidden-input').setInputFiles(invoice);
  await page.getByText('Labels', { exact: true }).click();
  await page.getByText('bug', { exact: true }).filter({ visible: true }).click();
  await page.getByPlaceholder('Title').click();
  await page.getByRole('button', { name: 'Create Issue' }).click();
  const issue = (await page.locator('h1 .index').innerText()).match(/\d+/);
  await expect(page).toHaveURL(`/tester/shop-${id}/issues/${issue}`);
  await page.getByRole('button', { name: 'Close Issue' }).click();
  await expect(page.getByRole('button', { name: 'Reopen' })).toBeVisible();
});
